"""Where a real study lies among the curves of the prevalence paradox."""

import numpy as np

from cctk.charts.paradox_charts import Mark
from cctk.services.study.selection import Selected
from cctk.stats.categories import Categories
from cctk.stats.coefficients import agreement
from cctk.wording import IN_ARM, percent, stated


def marks(selected: Selected) -> list[Mark]:
    """Each arm with a comment rated twice. Like the curves, it is read as toxic or not."""
    binary, found = Categories.of(selected.data.study.scheme, "binary"), []
    for arm, rated in selected.arms.items():
        if (of_arm := agreement(rated.counts, binary)).n:
            prevalence = float(np.mean(rated.labels[rated.sizes >= 2]))
            found.append(Mark(arm, prevalence, of_arm.coefficients))
    return found


def summary(found: list[Mark]) -> str:
    if not found:
        return "The open study is not marked, because none of its comments has two ratings."
    arms = [
        f"{IN_ARM[mark.arm].capitalize()}, {percent(mark.prevalence, 1)} of the comments rated "
        f"twice or more are toxic, and α is {stated(mark.coefficients['alpha_nominal'])}."
        if mark.prevalence
        else f"{IN_ARM[mark.arm].capitalize()}, no comment is toxic among those rated twice, so "
        "its mark is at the right edge."
        for mark in found
    ]
    return " ".join(["The marks are the open study, with each rating read as toxic or not.", *arms])
