from studio.run_pages.consumers import Parts, RunConsumer


class ImportConsumer(RunConsumer):
    regions = [f"imports/{name}.html" for name in ("head", "tiles")]
    regions += [f"runs/run/{name}.html" for name in ("causes", "listed")]

    def parts(self) -> Parts:
        return {self.regions_pace: self.draw_regions}
