"""The benchmark's table: each figure beside its baseline, at the reference load and ten times it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from rig import Failure

SCALES = (1, 10)

Figure = tuple[float, float]  # ours, and the baseline's


def rounded(value: float) -> str:
    return f"{value:.3g}" if value < 999 else f"{value:.0f}"


def amount(value: float, unit: str) -> str:
    if unit == "us" and value >= 1000:
        value, unit = value / 1000, "ms"
    return f"{rounded(value)} {unit}"


@dataclass
class Budget:
    highest_ratio: float
    scale: int = 1


@dataclass
class Row:
    baseline: str
    unit: str
    budget: Budget | None
    figures: list[Figure] = field(default_factory=list)
    failure: str = ""

    def cells(self) -> str:
        text = "".join(
            f"{amount(ours, self.unit):>11}{rounded(ours / theirs):>9}x"
            for ours, theirs in self.figures
        )
        if self.failure:
            return f"{text}  FAILED: {self.failure}"
        (ours, theirs), (ours_at_scale, _) = self.figures
        text += f"{ours_at_scale / ours:>7.1f}x  {self.baseline}, {amount(theirs, self.unit)}"
        if self.budget:
            ours, theirs = self.figures[SCALES.index(self.budget.scale)]
            verdict = "within" if ours / theirs <= self.budget.highest_ratio else "OVER"
            text += f"; {verdict} the budget of {self.budget.highest_ratio:.3g}x"
        return text


@dataclass
class Report:
    sections: dict[str, dict[str, Row]] = field(default_factory=dict)
    section: str = ""

    def add(
        self,
        name: str,
        measure: Callable[[], Figure],
        baseline: str,
        unit: str = "us",
        budget: Budget | None = None,
    ) -> None:
        """Called once for each of SCALES."""
        rows = self.sections.setdefault(self.section, {})
        row = rows.setdefault(name, Row(baseline, unit, budget))
        try:
            row.figures.append(measure())
        except Failure as failure:
            row.failure = str(failure)

    def show(self) -> None:
        for title, rows in self.sections.items():
            print(f"\n{title:<36}{'reference load':>21}{'ten times it':>21}  growth  baseline")
            for name, row in rows.items():
                print(f"  {name:<34}{row.cells()}")

    def lacking(self, section: str, names: list[str]) -> list[str]:
        words = " ".join(self.sections.get(section, {})).replace(",", "").split()
        return [name for name in names if name not in words]

    def failed(self) -> bool:
        return any(row.failure for rows in self.sections.values() for row in rows.values())
