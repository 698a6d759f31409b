"""A methods section for a paper, filled in from the study."""

from importlib.metadata import version

import pandas as pd

import cctk
from cctk.findings import agreement, annotators, features, order, robustness, switches
from cctk.languages.catalogue import BUILT_IN, ENGLISH, base_of
from cctk.schemes.scheme import ARMS, CONTEXT, NO_CONTEXT, Arm, Code
from cctk.services.annotation import languages
from cctk.services.study import setup
from cctk.services.study.dataset import Dataset
from cctk.stats.labels import labels
from cctk.wording import IN_ARM, by_order, count

_SAW = {
    NO_CONTEXT: "where a comment is read alone",
    CONTEXT: "where a comment is read with its parent and the thread's title if known",
}
_SAW_THREAD = "where a comment is read with the thread above it and its title if known"


def paragraphs(data: Dataset, left_out: int = 0) -> list[str]:
    """Each part is there only if the study has the data that it describes.

    `left_out` is the number of annotators whom filters have taken out of `data`.
    """
    scheme, is_rated = data.study.scheme, any(counts.any() for counts in data.counts.values())
    if is_rated:
        study = [_design(data), _card(data), _codes(data), _labels(data)]
        study.append(_exclusions(data, left_out))
    else:
        study = [_design(data), *_given_labels(data), _given_levels(data)]
    found = [" ".join(part for part in study if part)]
    has_overlap = any((counts.sum(axis=1) >= 2).any() for counts in data.counts.values())
    if has_overlap:
        found.append(agreement.method(data))
    if scheme.features and any(data.features(arm).notna().any(axis=None) for arm in ARMS):
        found.append(features.METHOD if has_overlap else features.SHARES_METHOD)
    if data.labels[[f"label_{arm}" for arm in ARMS]].notna().all(axis=1).any():
        found.append(switches.method(data))
    knows_annotators = has_overlap and bool((data.all_ratings["annotator_pk"] >= 0).any())
    if data.labels["shift"].notna().any():
        found.append(robustness.method(knows_annotators))
    if knows_annotators:
        found.append(annotators.FLAG_METHOD)
    return [*found, software()]


def software() -> str:
    return (
        f"The analysis used CCTK {cctk.__version__}, with krippendorff {version('krippendorff')}, "
        f"NumPy {version('numpy')} and SciPy {version('scipy')}."
    )


def _design(data: Dataset) -> str:
    sentences = [f"The study has {count(len(data.comments), 'comment')}."]
    if withheld := int((data.texts["text"] == "").sum()):
        sentences.append(f"The text is withheld for {withheld:,} of them.")
    if data.study.is_sample:
        sentences.append("They are model-written, and ratings not made in the app are simulated.")
    if data.study.origin == "cat":
        sentences.append("The data is from Pavlopoulos et al. (ACL 2020).")
    sentences += [_arm(data, arm) for arm in data.described_arms]
    if order.has_run(data):
        sentences.append(_counterbalanced(data))
    elif agreement.has_two_arms(data):
        sentences.append(_overlap(data))
    if setup.of(data.study).has_blocks and not order.has_run(data):
        sentences.append("The study is set up as counterbalanced, but no rating here is from that.")
    return " ".join(filter(None, [*sentences, order.left_out(data)]))


def _card(data: Dataset) -> str:
    if not (data.annotators["source"] == "browser").any():
        return ""
    choice = languages.choice_in(data.study.settings)
    sources = []
    if base_of(choice.language) in BUILT_IN.keys() - {ENGLISH}:
        sources.append("CCTK's model-translated strings")
    if choice.file_in_use:
        sources.append("the study's own wording")
    strings = f", with {' and '.join(sources)}" if sources else ""
    return f"The annotators' interface is set to {languages.name_of(choice.language)}{strings}."


def _counterbalanced(data: Dataset) -> str:
    began = order.finished(data)
    plain, context = (set(data.ratings(arm)["annotator_pk"].unique()) for arm in ARMS)
    people = {pk for those in began.values() for pk in those}
    sentences = [
        "The design was counterbalanced: each annotator was to rate one block in each arm, from "
        "different threads, in an order that was balanced at random unless their link or an "
        f"earlier study fixed it. {count(len(people), 'annotator')} finished: "
        f"{by_order({arm: len(those) for arm, those in began.items()})}."
    ]
    if in_one := len(people - (plain & context)):
        sentences.append(f"The ratings of {in_one:,} of them count in one arm only.")
    if overlapping := _with_shared_title(data, people):
        sentences.append(f"For {overlapping:,} of them, a title occurred in both blocks.")
    if (plain | context) - people:
        sentences.append("The other ratings were not collected in that design.")
    return " ".join(sentences)


def _with_shared_title(data: Dataset, people: set[int]) -> int:
    titles = data.texts["title"].to_numpy()
    plain, context = (
        set(zip(rated["annotator_pk"], titles[rated["row"]], strict=True))
        for rated in map(data.ratings, ARMS)
    )
    return len({person for person, title in plain & context if title} & people)


def _overlap(data: Dataset) -> str:
    if data.people_in_both_arms:
        return f"{count(data.people_in_both_arms, 'annotator')} rated in both arms."
    if any((data.ratings(arm)["annotator_pk"] < 0).any() for arm in ARMS):
        return "Whether anyone rated in both arms is not recorded."
    return "The design had two groups: no annotator rated in both arms."


def _arm(data: Dataset, arm: Arm) -> str:
    sizes, people = data.labels[f"ratings_{arm}"], data.ratings(arm)["annotator_pk"]
    name = "the context arm" if arm == CONTEXT else "the no-context arm"
    saw = _SAW_THREAD if arm == CONTEXT and setup.of(data.study).whole_thread else _SAW[arm]
    if not len(sizes := sizes[sizes > 0]):
        labelled = int(data.labels[f"label_{arm}"].notna().sum())
        given = f"{count(labelled, 'label')} and " if labelled else ""
        return f"{name.capitalize()}, {saw}, has {given}no ratings."
    who = []
    if (people >= 0).any():
        who.append(count(people[people >= 0].nunique(), "annotator"))
    if (people < 0).any():
        who.append("annotators who are not identified")
    each = f"{sizes.min():,} to {sizes.max():,}" if sizes.min() < sizes.max() else sizes.min()
    return (
        f"In {name}, {saw}, {count(len(sizes), 'comment')} received "
        f"{count(len(people), 'rating')} ({each} each) from {' and '.join(who)}."
    )


def _codes(data: Dataset) -> str:
    scheme = data.study.scheme
    codes = ", ".join(_named(code) for code in scheme.codes)
    values = ", ".join(f"{code.normalised:.3g}" for code in scheme.codes)
    text = (
        f"The codes are {codes}, normalised to {values}; a comment's score is the mean of its "
        "normalised ratings."
    )
    if any(code.clipped != code.code for code in scheme.codes):
        merged = ", ".join(str(code.clipped) for code in scheme.codes)
        text += f" For agreement, similar codes are merged, so that they count as {merged}."
    if len(data.all_marks):
        names = ", ".join(feature.title for feature in scheme.features)
        text += f" Annotators also marked which of these features a comment has: {names}."
    return text


def _named(code: Code) -> str:
    """Such as `2 (Toxic)`, or only `2` where the number is the name, as on a scale of 1 to 5."""
    return code.name if code.name == str(code.code) else f"{code.code} ({code.name})"


def _labels(data: Dataset) -> str:
    scheme = data.study.scheme
    toxic = " or ".join(map(str, scheme.toxic_codes))
    when = {
        "mean": "its score is strictly above 0.5",
        "median": f"its median code, the lower of two, is {toxic}",
    }
    arms = data.described_arms
    ties = " and ".join(f"{data.labels[f'tie_{arm}'].sum():,} {IN_ARM[arm]}" for arm in arms)
    rule = (
        f"A comment is labelled toxic{' in an arm' if len(arms) > 1 else ''} when "
        f"{when[scheme.label_rule]}. Ties count as non-toxic ({ties})."
    )
    return " ".join([rule, *_given_labels(data)])


def _given_levels(data: Dataset) -> str:
    if data.given["level"].isna().all():
        return ""
    return f"Their levels are {', '.join(map(_named, data.study.scheme.codes))}."


def _given_labels(data: Dataset) -> list[str]:
    sentences = []
    for source, verb in (("import", "imported"), ("adjudication", "adjudicated")):
        given = {arm: data.labels[f"source_{arm}"] == source for arm in ARMS}
        if total := sum(int(of.sum()) for of in given.values()):
            used = count(total, f"{verb} label")
            sentences.append(f"The study uses {used}{_against_rule(data, given)}.")
    return sentences


def _against_rule(data: Dataset, given: dict[Arm, pd.Series]) -> str:
    """The end of a sentence, on how many of these labels their comments' ratings contradict."""
    rated = other = 0
    for arm, chosen in given.items():
        by_rule = pd.Series(labels(data.counts[arm], data.study.scheme), chosen.index)
        by_rule = by_rule[chosen].dropna()
        rated += len(by_rule)
        other += int((by_rule != data.labels.loc[by_rule.index, f"label_{arm}"]).sum())
    if not rated:
        return ", which came without ratings"
    if unrated := sum(int(chosen.sum()) for chosen in given.values()) - rated:
        return f"; {unrated:,} came without ratings, and ratings contradict {other:,} of the rest"
    return f"; their ratings would give another label to {f'{other:,}' if other else 'none'}"


def _exclusions(data: Dataset, left_out: int) -> str:
    sentences = []
    if (data.annotators["source"] == "browser").any():
        sentences.append(
            "Gold and qualification ratings, and ratings made in the app past the target of "
            f"{data.study.target} a comment, do not count."
        )
    if excluded := int(data.annotators["excluded"].sum()):
        people = count(excluded, "excluded annotator")
        sentences.append(f"The analysis leaves out all ratings of {people}.")
    elif len(data.annotators) and not left_out:
        sentences.append("No annotator was excluded.")
    if left_out:
        sentences.append(f"The filters leave out all ratings of {count(left_out, 'annotator')}.")
    return " ".join(sentences)
