"""What the paper says: a topic for each subsection of its results, taken from the findings.

To add one, write a function of `Material` that gives a `Topic`, and list it in `TOPICS`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from cctk.exports.paper import unreleased
from cctk.exports.paper.material import Material
from cctk.findings import (
    agreement,
    annotators,
    balance,
    contents,
    features,
    groups,
    methods,
    mixed,
    order,
    robustness,
    switches,
)
from cctk.findings.document import Blocks, Caution, Content, Figure, Note, Table, in_order
from cctk.findings.finding import Finding
from cctk.findings.llm import compared
from cctk.findings.llm import overview as language_models
from cctk.findings.results import (
    caveats,
    differences,
    headline,
    members,
    noticing,
    overview,
    tables,
)
from cctk.findings.switch_summary import about
from cctk.schemes.scheme import CONTEXT, NO_CONTEXT, Arm
from cctk.services.llm.annotators import roster
from cctk.services.runs import comparable, evaluation, probes
from cctk.services.study.selection import Selected
from cctk.stats.estimate import Estimate
from cctk.training.options import describe_plainly
from cctk.wording import digits_for, figure, p_value, percent, stated

ARM_WORDS: dict[Arm, str] = {NO_CONTEXT: "NoContext", CONTEXT: "Context"}
"""For the names of macros, which may hold only letters."""


@dataclass(frozen=True)
class Topic:
    key: str
    """A word, for its label and for the macro of its caveats."""
    title: str
    blocks: Sequence[Content]
    """With none, it has no subsection. Its macros still exist, so that edited text compiles."""
    numbers: Mapping[str, str] = field(default_factory=dict)
    """The text of each macro, by its name."""
    method: str = ""
    """What it adds to the methods."""
    release_lacks: str = ""
    """What it rests on that a release bundle does not hold."""


def macros(name: str, estimate: Estimate, digits: int = 2) -> dict[str, str]:
    """An estimate's value, bounds and n, and all of them `Stated`. Any may give a reason."""
    parts = {"": estimate.value, "Low": estimate.low, "High": estimate.high}
    shown = digits_for(estimate, digits)
    return {
        name + end: f"undefined ({estimate.reason})" if value is None else figure(value, shown)
        for end, value in parts.items()
    } | {f"{name}N": f"{estimate.n:,}", f"{name}Stated": stated(estimate, digits)}


def kept(blocks: Blocks, *left_out: str) -> list[Content]:
    """For print, less the tables and figures whose keys are `left_out`."""
    return [
        block
        for block in in_order(blocks, "paper")
        if not (isinstance(block, Table | Figure) and block.key in left_out)
    ]


def of_methods(material: Material) -> Topic:
    """The section before the results. The other topics add their own methods to it."""
    data = material.selected.data
    lacks = ""
    if data.annotators["excluded"].any() or (data.annotators["source"] == "browser").any():
        lacks = "who was excluded, and who rated in the app"
    paragraphs = methods.paragraphs(data, len(material.selected.left_out))
    paragraphs.remove(methods.software())
    if len(data.labelled_arms) > 1:
        paragraphs.insert(0, "We compare two arms, as Pavlopoulos et al. (ACL 2020) did.")
    return Topic("Methods", "Methods", paragraphs, release_lacks=lacks)


def _data(material: Material) -> Topic:
    data = material.selected.data
    people = pd.concat([data.ratings(arm)["annotator_pk"] for arm in ARM_WORDS])
    counts = {
        "Comments": len(data.comments),
        "WithParent": (data.texts["parent"] != "").sum(),
        "Ratings": len(people),
        "KnownRatings": (people >= 0).sum(),
        "Annotators": people[people >= 0].nunique(),
    }
    numbers = {}
    for arm, word in ARM_WORDS.items():
        tally, labels = contents.tally(data, arm), data.labels[f"label_{arm}"].dropna()
        counts[f"Rated{word}"] = tally["Comments with a rating"]
        counts[f"Ratings{word}"] = tally["Ratings"]
        counts[f"Annotators{word}"] = tally["Known annotators"]
        counts[f"Labelled{word}"] = len(labels)
        counts[f"Toxic{word}"] = tally["Toxic comments"]
        counts[f"Ties{word}"] = tally["Ties"]
        share = percent(labels.mean(), 1) if len(labels) else "undefined (no comment has a label)"
        numbers[f"ToxicShare{word}"] = share
    numbers = {name: f"{count:,}" for name, count in counts.items()} | numbers
    blocks = kept(contents.FINDING.blocks(material.selected))
    return Topic("Data", "The data", [blocks[0], blocks[-1]], numbers)


def _effect(material: Material) -> Topic:
    selected, report = material.selected, material.selected.switches
    counts = {"Compared": report.compared, "Switched": report.switched}
    counts |= {"Up": report.up, "Down": report.down}
    p = "undefined (no comment has a label in both arms)"
    numbers = {name: f"{count:,}" for name, count in counts.items()}
    numbers["McNemar"] = p if report.mcnemar_p is None else p_value(report.mcnemar_p)
    numbers |= macros("MeanShift", report.shift.mean, 3)
    numbers |= macros("NoiseFloor", floor := report.noise["switched"], 1)
    bounds = {"": floor.value, "Low": floor.low, "High": floor.high}
    numbers |= {f"NoiseFloor{end}": about(of) for end, of in bounds.items() if of is not None}
    numbers |= macros("RealShare", selected.once(switches.real_share_of))
    found = _checks_last(switches.FINDING, selected) if len(selected.data.arms) > 1 else ()
    blocks = [each for each in kept(found, "flow") if not isinstance(each, Note)]
    lacks = [unreleased.of_checks(selected)]
    lacks += ["the order of people's blocks"] * bool(
        order.has_run(selected.data) or order.left_out(selected.data)
    )
    lacks += ["the tags of switches"] * (not selected.data.tags.empty)
    title = "The effect of context"
    return Topic("Effect", title, blocks, numbers, release_lacks="; ".join(filter(None, lacks)))


def _mixed_model(material: Material) -> Topic:
    model = material.mixed
    ratio = mixed.odds_ratio(model) if model else Estimate.undefined("no mixed model was fitted")
    blocks = kept(mixed.blocks(material.selected, model)) if model else []
    numbers, lacks = macros("OddsRatio", ratio), unreleased.of_checks(material.selected)
    return Topic("Mixed", "The mixed model", blocks, numbers, mixed.METHOD, lacks)


def _groups(material: Material) -> Topic:
    selected = material.selected
    if not (material.by or selected.switches.shift.mean.n):
        return Topic("Groups", groups.TITLE, [], {"GroupsFinding": ""})
    family = groups.Family.of(selected, material.by)
    is_imported = any(":" in each.key for each in family.groupings + family.left_out)
    is_imported |= selected.data.imports_parent_labels
    lacks = [
        "imported columns, and annotators' attributes" * is_imported,
        unreleased.of_checks(selected),
    ]
    return Topic(
        "Groups",
        groups.TITLE,
        [_noted(each, groups.METHOD) for each in kept([*family.summary(), *family.details()])],
        {"GroupsFinding": " ".join(family.headline())},
        method=groups.METHOD if family.corrected else "",
        release_lacks="; ".join(filter(None, lacks)),
    )


def _agreement(material: Material) -> Topic:
    selected, report = material.selected, material.selected.agreement
    numbers: dict[str, str] = {}
    names = {"Pairwise": "pairwise", "Alpha": "alpha_interval", "AlphaNominal": "alpha_nominal"}
    names |= {"AlphaOrdinal": "alpha_ordinal", "Kappa": "fleiss_kappa", "Gwet": "gwet_ac1"}
    for arm, word in ARM_WORDS.items():
        for name, key in names.items():
            numbers |= macros(name + word, report.arms[arm].subsets["all"].coefficients[key])
    numbers |= macros("AlphaDifference", report.between["alpha_interval_difference"])
    numbers |= macros("Xrr", report.between["xrr_interval"])
    found = _checks_last(agreement.FINDING, selected)
    blocks = kept(found, "coincidences", "by_class")
    return Topic(
        "Agreement", "Agreement", blocks, numbers, release_lacks=unreleased.of_checks(selected)
    )


def _levels(material: Material) -> Topic:
    blocks = kept(features.FINDING.blocks(material.selected))
    title = "Levels and features" if material.selected.data.study.scheme.features else "Levels"
    return Topic("Levels", title, [each for each in blocks if not isinstance(each, Figure)])


def _annotators(material: Material) -> Topic:
    selected = material.selected
    too_much: tuple[str, ...] = ("annotators", "pairs", "code_use", "pace")
    if len(selected.flags) > annotators.MOST_WRAPPED:
        too_much += ("flags",)
    blocks = [
        Caution(each.text.replace(annotators.NOT_EXCLUDED, "Their ratings are kept."))
        if isinstance(each, Caution)
        else each
        for each in kept(annotators.blocks(selected, named=False), *too_much)
    ]
    return Topic(
        "Annotators",
        "Annotators",
        [each for each in blocks if not isinstance(each, Note)],
        {"Flagged": f"{len(selected.flagged):,}"},
        annotators.METHOD,
        "; ".join(
            filter(None, [unreleased.of_flags(selected), "the order in which annotators joined"])
        ),
    )


def _balance(material: Material) -> Topic:
    found = balance.measure(material.selected.data, material.selected.fewest_people)
    blocks = [] if found.reason else kept(balance.blocks(found))
    title, lacks = "Who rated in each group", "annotators' attributes"
    blocks = [_noted(each, balance.METHOD) for each in blocks]
    return Topic("Balance", title, blocks, method=balance.METHOD, release_lacks=lacks)


def _models(material: Material) -> Topic:
    runs, lacks = material.runs, "the runs and their predictions"
    no_run = Estimate.undefined("no run has finished a fold")
    best = comparable.contenders(runs)[0] if runs else None
    metrics = evaluation.summary(best)[evaluation.ALL].metrics if best else {}
    numbers = {"Runs": f"{len(runs):,}", "BestRun": best.name if best else stated(no_run)}
    numbers |= macros("BestRocAuc", metrics.get("roc_auc", no_run), 3)
    numbers |= macros("BestFOne", metrics.get("f1_tuned", no_run), 3)
    numbers["ModelsFinding"] = headline.finding(runs) if runs else ""
    probed = noticing.leader(runs)
    probe = probes.of(probed) if probed else None
    no_probe = Estimate.undefined("no run that reads the parent has been probed")
    numbers |= macros("ParentGain", probe.gain if probe else no_probe, 4)
    numbers |= macros("Tracking", probe.tracking if probe else no_probe)
    numbers["ParentFinding"] = noticing.sentence(probed) if probed else ""
    blocks = _notes_in_captions(_results(material)) if runs else []
    method = f"Models were tested on the study's labels. {caveats.METHOD}"
    method += f" {members.METHOD}" * any(run.members for run in runs)
    method += f" {noticing.METHOD}" * bool(probed)
    method += f" {caveats.LEVELS_METHOD}" * bool(overview.with_levels(runs))
    return Topic("Models", "Models", blocks, numbers, method, lacks)


def _language_models(material: Material) -> Topic:
    study = material.selected.data.study
    blocks = kept(language_models.whole(study), "shift_by_shift")
    if blocks and material.selection.described():
        blocks.append("The filters do not apply to the language models' figures.")
    numbers = {"ModelAnnotators": f"{roster(study).tried:,}"}
    method = f"{compared.METHOD} The study's archive holds each prompt and answer."
    lacks = "the language models' answers"
    return Topic("LanguageModels", language_models.TITLE, blocks, numbers, method, lacks)


def _results(material: Material) -> Iterator[Content]:
    runs = material.runs
    yield from kept(headline.blocks(runs))
    if material.selection.described():
        yield "The filters do not apply to the models' results."
    named = comparable.names(runs)
    rows = [(named[run.pk], describe_plainly(run.config), run.config.seed) for run in runs]
    yield Table("The runs", pd.DataFrame(rows, columns=["Run", "Model", "Seed"]))
    yield from (members.table(run) for run in runs if run.members)
    if probed := noticing.leader(runs):
        yield from noticing.shifts(probed)
        yield noticing.table(runs)
    if graded := overview.with_levels(runs):
        yield from kept(overview.levels(graded, graded[0]), "level_confusion")
    shown = kept(overview.blocks(runs, overview.leaders(runs)))
    for block in shown:  # A page has one note under both figures of curves.
        if isinstance(block, Figure):
            yield replace(block, note=overview.CURVES_NOTE)
        elif block != Note(overview.CURVES_NOTE):
            yield block
    if on_switched := caveats.on_switched(runs):
        table = tables.run_table("Switched comments", runs, tables.LEADING_METRICS, "switched")
        yield replace(table, note=f"{table.note} {on_switched}")
    yield from kept(differences.questions(runs), "effect_of_option")


def _checks_last(finding: Finding, selected: Selected) -> Blocks:
    """A page has the robustness checks above its tabs. In print the finding's own table leads."""
    yield from replace(finding, evidence=lambda selected: ()).blocks(selected)
    if finding.has_details(selected):
        yield from (_noted(each, robustness.METHOD) for each in kept(finding.evidence(selected)))


def _notes_in_captions(blocks: Blocks) -> list[Content]:
    """A float moves, so a note that follows a table has to go with it."""
    found: list[Content] = []
    for block in kept(blocks):
        if isinstance(block, Note) and isinstance(last := found[-1], Table):
            found[-1] = replace(last, note=f"{last.note} {block.text}")
        else:
            found.append(block)
    return found


def _noted(block: Content, method: str) -> Content:
    """The methods section has the method, so a caption need not."""
    if isinstance(block, Table):
        return replace(block, note=block.note.removeprefix(method).strip())
    return block


TOPICS: list[Callable[[Material], Topic]] = [
    _data,
    _effect,
    _mixed_model,
    _groups,
    _agreement,
    _levels,
    _annotators,
    _balance,
    _models,
    _language_models,
]
