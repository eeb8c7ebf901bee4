from django.apps import AppConfig


class Automation(AppConfig):
    name = "studio.automation"

    def ready(self) -> None:
        from studio.automation.webhooks import announce_run
        from studio.playing.finishing import run_finished

        run_finished.connect(announce_run)
