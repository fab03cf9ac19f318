"""The results in words that need no course.

topics   what each topic means, and the section that teaches it
lead     whether the predictors help, and how well the model predicts
table    what the inspection found, and what was done about it
checks   the model's assumptions
effects  the final model, a variable at a time
"""

from collections.abc import Iterable
from typing import Any

from coursekit.course.analysis.findings import checks, effects, lead, table
from coursekit.course.analysis.findings.finding import LEVELS, Finding
from coursekit.course.analysis.findings.table import about_reading
from coursekit.course.analysis.findings.topics import TOPICS
from coursekit.course.analysis.plan import Plan
from coursekit.course.analysis.results import Results

__all__ = ["Finding", "about_reading", "find", "in_order"]


def find(plan: Plan, run: dict[str, Any], results: Results) -> list[Finding]:
    return in_order(
        [
            *lead.find(results),
            *table.find(plan, run, results),
            *checks.find(run["diagnosis"], plan.groups is not None or plan.dependence.ordered),
            *effects.find(run["fitted"], results),
        ]
    )


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """The verdict first, then the problems, the results and the rest."""
    topics = list(TOPICS)
    return sorted(
        findings,
        key=lambda f: (f.topic != "baseline", LEVELS.index(f.level), topics.index(f.topic)),
    )
