"""What a person chooses before a run."""

from functools import cached_property
from typing import Any

from django import forms
from django.http import QueryDict

from judging.gate import Choice
from judging.problems import Problem, Unfit
from judging.regression import FEWEST_BASELINE_TRIALS
from judging.selection import MOST_ADDED_TRIALS
from studio.authoring.catalogue import Catalogue
from studio.authoring.models import Item
from studio.authoring.specs import SuiteItem
from studio.authoring.starters import own_items
from studio.parameters import typed_text
from studio.run_pages.comparison_page import MOST_RUNS
from studio.run_pages.outlook import Outlook, outlook_of
from studio.runs.models import Run
from studio.runs.plans import plan_of
from studio.runs.release import baseline_for, whole_runs
from studio.runs.starting import Options, start_runs
from studio.workspaces.models import User

BASELINES_OFFERED = 20


class RunForm(forms.Form):
    """Its fields are the rare choices, which the page folds away."""

    label = forms.CharField(
        label="Label",
        help_text="Such as the agent's version, to know this run by later.",
        max_length=200,
        required=False,
    )
    baseline = forms.ChoiceField(label="Compare with", required=False)
    tags = forms.MultipleChoiceField(
        label="Only the scenarios with these tags",
        help_text="Such a run cannot be a baseline, or let a journey be published.",
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )
    trials = forms.IntegerField(
        label="Play each at least this often",
        help_text="A baseline tells most with 8 trials. Empty: as often as the suite says.",
        min_value=1,
        max_value=MOST_ADDED_TRIALS,
        required=False,
    )
    spending_cap = forms.FloatField(
        label="Spending cap",
        help_text="In the currency of your models' prices. Past it the run stops, inconclusive. "
        "Empty: the suite's cap, if it has one.",
        max_value=10**9,
        required=False,
    )

    def __init__(self, suite: Item, given: QueryDict) -> None:
        super().__init__(given)
        self._item = suite
        self.suite = SuiteItem.model_validate(suite.content)
        named = (typed_text({"agent": key}, "agent") for key in given.getlist("agent"))
        self.agent_keys = list(dict.fromkeys(filter(None, named)))
        self.several = "several" in given or len(self.agent_keys) > 1
        self.published = "published" in given
        self._usual_baseline = baseline_for(suite.key)
        runs = whole_runs().filter(suite_key=suite.key, is_baseline=False).order_by("-number")
        self._baselines = {str(run.pk): run for run in runs[:BASELINES_OFFERED]}
        self._offer("baseline", self._baseline_choices(), if_more_than=1)
        self._catalogue = Catalogue()
        scenarios = self._catalogue.scenarios_of(self.suite)
        tags = sorted({tag for scenario in scenarios for tag in scenario["tags"]}, key=str.casefold)
        self._offer("tags", [(tag, tag) for tag in tags], if_more_than=0)

    def clean_spending_cap(self) -> float | None:
        cap: float | None = self.cleaned_data["spending_cap"]
        if cap is not None and cap <= 0:
            raise forms.ValidationError("Give an amount above 0, or leave it empty.")
        return cap

    def start(self, user: User) -> list[Run]:
        if not self.is_valid():
            raise Unfit([Problem((), "Look at the choices below.")])
        if self.several and not 2 <= len(self.agent_keys) <= MOST_RUNS:
            raise Unfit([Problem((), f"Choose from 2 to {MOST_RUNS} agents to compare.")])
        return start_runs(self._item, user, self.options)

    @cached_property
    def options(self) -> list[Options]:
        """One for each agent. A choice that is wrong is left out."""
        self.is_valid()
        chosen = self.cleaned_data
        return [
            Options(
                agent=key,
                published=self.published,
                label=chosen.get("label", ""),
                tags=chosen.get("tags", ()),
                baseline=self._baselines.get(chosen.get("baseline", ""), self._usual_baseline),
                trials=chosen.get("trials"),
                spending_cap=chosen.get("spending_cap"),
            )
            for key in self.agent_keys[:MOST_RUNS] or ["" if self.suite.agent else self._own_agent]
        ]

    @cached_property
    def _own_agent(self) -> str:
        """A team's own suite must not be played against the sample's agent by oversight."""
        return own_items().filter(kind="agent").values_list("key", flat=True).first() or ""

    @property
    def lacks_own_agent(self) -> bool:
        return not (self.suite.agent or self._own_agent)

    @cached_property
    def outlooks(self) -> list[Outlook]:
        return [outlook_of(self.suite, options, self._catalogue) for options in self.options]

    @property
    def chosen_agents(self) -> list[Item]:
        return [outlook.agent for outlook in self.outlooks if outlook.agent]

    @property
    def unfollowed(self) -> list[tuple[Item, list[str]]]:
        """Each studio agent that would be tested on journeys that it was not given, with those."""
        tested = {scenario["journey"] for scenario in self._catalogue.scenarios_of(self.suite)}
        journeys = [item for item in self._catalogue.active("journey") if item.key in tested]
        lacking = (
            (agent, [item.name for item in journeys if item.key not in agent.content["journeys"]])
            for agent in self.chosen_agents
            if agent.content["kind"] == "studio"
        )
        return [(agent, names) for agent, names in lacking if names]

    @property
    def blocked(self) -> bool:
        return any(outlook.obstacles or not outlook.agent for outlook in self.outlooks)

    @property
    def held_to(self) -> Run | None:
        return self.options[0].baseline

    @property
    def baseline_warning(self) -> str:
        baseline = self.held_to
        if baseline and not baseline.finished_at:
            return (
                f"Run {baseline.number}, the baseline, is being judged again. This run is played "
                "at once, and finishes when it can be compared with the new results."
            )
        if self.suite.gate.choice != Choice.NO_REGRESSION:
            return ""
        if baseline is None:
            return "This suite's gate needs a baseline and has none, so this run cannot pass it."
        if plan_of(baseline.snapshot_id).suite.trials < FEWEST_BASELINE_TRIALS:
            return (
                f"Run {baseline.number} has too few trials to show a regression, so this run "
                f"cannot pass the gate. A baseline needs at least {FEWEST_BASELINE_TRIALS}."
            )
        return ""

    def _baseline_choices(self) -> list[tuple[str, str]]:
        usual = self._usual_baseline
        return [
            ("", f"{_title(usual)} (the baseline)" if usual else "No earlier run"),
            *((pk, _title(run)) for pk, run in self._baselines.items()),
        ]

    def _offer(self, name: str, choices: list[tuple[str, str]], if_more_than: int) -> None:
        """A choice that was made stays, to be refused, even if it is no longer on offer."""
        field: Any = self.fields[name]
        field.choices = choices
        if len(choices) <= if_more_than and not self.data.get(name):
            del self.fields[name]


def _title(run: Run) -> str:
    return " · ".join(filter(None, [f"Run {run.number}", run.agent_name, run.label]))
