"""What a number rests on that a release bundle does not hold, so that it cannot be rebuilt."""

from cctk.exports.paper.material import Material
from cctk.services.study import conditions
from cctk.services.study.selection import Selected

_DRAW = "the order in which annotators joined, which decides a draw of ratings"


def of_flags(selected: Selected) -> str:
    is_unreleased = selected.flags["flag"].isin(["too_fast", "failed_gold"]).any()
    return "the times and gold checks behind some flags" if is_unreleased else ""


def of_checks(selected: Selected) -> str:
    target = selected.data.study.target
    is_drawn = any(
        (rated.sizes > target).any() and (rated.annotators >= 0).any()
        for rated in selected.arms.values()
    )
    return "; ".join(filter(None, [of_flags(selected), _DRAW * is_drawn]))


def of_filters(material: Material) -> str:
    """What the filters rest on, and so every topic, that a release bundle does not hold."""
    selection, data = material.selection, material.selected.data
    columns = {
        conditions.parse(material.selected.whole or data, text).column for text in selection.where
    }
    lacks = [
        "the imported columns that the filters use"
        * bool(columns & {*data.extras, *data.imported_scores}),
        of_flags(material.selected) * selection.without_flagged,
        _DRAW * bool(selection.max_ratings and len(data.annotators)),
    ]
    return "; ".join(filter(None, lacks))
