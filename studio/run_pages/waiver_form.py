"""Giving a waiver from a run's page."""

from datetime import UTC, datetime, time, timedelta
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils import timezone
from pydantic import TypeAdapter

from judging.baseline import Facts
from judging.problems import validate
from judging.totals import Cell, Totals
from judging.waivers import Waiver
from simulations.spec import digest
from studio.workspaces.models import User

USUAL_DAYS = 14
WHOLE_GATE = "gate"


class WaiverForm(forms.Form):
    what = forms.ChoiceField(label="What is waived")
    reason = forms.CharField(
        label="Why it may ship anyway",
        help_text="Everyone who sees a run that uses this waiver sees the reason, and your name.",
        widget=forms.Textarea({"rows": 3, "class": "long"}),
        max_length=2000,
    )
    expires = forms.DateField(
        label="Last day",
        help_text="It ends at midnight UTC after that day, and a year from now at the latest.",
        widget=forms.DateInput({"type": "date"}),
        initial=lambda: timezone.now().date() + timedelta(USUAL_DAYS),
    )

    def __init__(self, totals: Totals, facts: Facts, posted: QueryDict | None) -> None:
        super().__init__(posted)
        self._facts = facts
        self._subjects: dict[str, tuple[Cell, str]] = {}
        choices = {"": "Choose…"}
        for failure in sorted(totals.waivable, key=lambda failure: facts[failure.cell].name):
            known = facts[failure.cell]
            for criterion in ["", *sorted(unmet.label for unmet in failure.unmet)]:
                value = digest([*failure.cell[:2], criterion])[:16]
                self._subjects[value] = failure.cell, criterion
                what = f"only “{criterion}”" if criterion else "any failure"
                choices[value] = f"{known.journey} / {known.scenario}: {what}"
        field: Any = self.fields["what"]
        field.choices = choices | {WHOLE_GATE: "The whole gate"}

    def waiver_by(self, author: User) -> Waiver:
        chosen = self.cleaned_data
        given = {
            "reason": chosen["reason"],
            "author": str(author)[:200],
            "expires": datetime.combine(chosen["expires"], time(23, 59, 59), UTC),
        }
        waiver = validate(TypeAdapter(Waiver), given)
        if chosen["what"] == WHOLE_GATE:
            return waiver
        cell, criterion = self._subjects[chosen["what"]]
        known = self._facts[cell]
        subject = {"journey": known.journey, "scenario": known.scenario, "criterion": criterion}
        # Names read better, but two scenarios may share one.
        if (by_name := waiver.model_copy(update=subject)).cells(self._facts):
            return by_name
        return by_name.model_copy(update={"journey": cell.journey, "scenario": cell.scenario})
