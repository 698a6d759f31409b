"""A toy study's figures and its working to α, as HTML. Fractions are exact, to check by hand."""

from fractions import Fraction

from cctk.stats.alpha import NO_OVERLAP, NO_VARIATION
from cctk.stats.labels import Floats
from cctk.stats.prevalence import Working
from cctk.wording import figure

_O01, _O10, _E01, _E10 = (f"<i>{of}</i><sub>{cell}</sub>" for of in "oe" for cell in ("01", "10"))
_DO, _DE = "<i>D<sub>o</sub></i>", "<i>D<sub>e</sub></i>"


def html(working: Working) -> str:
    has_pairs = working.pairwise is not None
    values = {
        "Pairwise": working.pairwise,
        "Do": working.observed_disagreement if has_pairs else None,
        "De": working.expected_disagreement if has_pairs else None,
        "α": working.alpha,
    }
    figures = "".join(
        f"<div><dt>{name}</dt><dd>{'–' if value is None else figure(value)}</dd></div>"
        for name, value in values.items()
    )
    parts = [f"<dl>{figures}</dl>"]
    if working.alpha is None:
        reason = NO_VARIATION if has_pairs else NO_OVERLAP
        parts.append(f'<p role="status">α is undefined: {reason}.</p>')
    for said, formulas in steps(working) if has_pairs else ():
        parts += [f"<p>{said}</p>", *(f'<div class="formula">{each}</div>' for each in formulas)]
    return "".join(parts)


def steps(working: Working) -> list[tuple[str, list[str]]]:
    """Each step's explanation, and its formulas."""
    observed, expected = working.coincidences, working.by_chance
    do, de = working.observed_disagreement, working.expected_disagreement
    zeros, ones = (round(total) for total in observed.sum(axis=1))
    n = zeros + ones
    pairs = [_over(f"{a} · {b}", a + b - 1) for a, b in working.counts if a and b]
    o01, e01 = _exact(observed[0, 1]), _exact(expected[0, 1])
    alpha = "undefined" if working.alpha is None else _worked_out(working.alpha)
    return [
        (
            "<b>1. Pair each 0 with each 1 of its comment,</b> "
            "over the comment's ratings less one.",
            [f"{_O01} = {' + '.join(pairs)} = {o01}" if pairs else f"{_O01} = 0"],
        ),
        (
            f"<b>2. Do the same as if all {n} paired ratings were of one comment:</b> "
            "that is chance.",
            [f"{_E01} = {_over(f'{zeros} · {ones}', n - 1)} = {e01}"],
        ),
        (
            "<b>3. Fill in the coincidence matrices.</b> Disagreement is off the diagonal.",
            [f"{_matrix('o', observed)} &emsp; {_matrix('e', expected)}"],
        ),
        (
            "<b>4. Add it up.</b> The observed disagreement is Do, and the expected is De.",
            [
                f"{_DO} = {_O01} + {_O10} = {_worked_out(do)}",
                f"{_DE} = {_E01} + {_E10} = {_worked_out(de)}",
            ],
        ),
        (
            "<b>5. Compare the two.</b>",
            [f"<i>α</i> = 1 − {_over(_DO, _DE)} = 1 − {_over(_exact(do), _exact(de))} = {alpha}"],
        ),
        (
            f"Krippendorff also divides both by the {n} paired ratings, which leaves α as it is.",
            [f"{_DO} / {n} = {_worked_out(do / n)}", f"{_DE} / {n} = {_worked_out(de / n)}"],
        ),
    ]


def _fraction(value: float) -> Fraction:
    """Every number here is a ratio of small whole numbers."""
    return Fraction(value).limit_denominator(1_000_000)


def _is_short(value: float) -> bool:
    return (_fraction(value) * 1000).denominator == 1


def _exact(value: float) -> str:
    """A decimal where three places hold it exactly, and otherwise a fraction."""
    fraction = _fraction(value)
    sign, size = "−" if fraction < 0 else "", abs(fraction)
    if _is_short(value):
        return f"{sign}{float(size):g}"
    return sign + _over(size.numerator, size.denominator)


def _worked_out(value: float) -> str:
    return _exact(value) if _is_short(value) else f"{_exact(value)} ≈ {figure(value, 3)}"


def _over(above: object, below: object) -> str:
    """The slash is drawn as the bar, and is there for screen readers and for copying."""
    parts = f'<span>{above}</span><span class="bar">/</span><span>{below}</span>'
    return f'<span class="over">{parts}</span>'


def _matrix(name: str, cells: Floats) -> str:
    (a, b), (c, d) = [[_exact(cell) for cell in row] for row in cells]
    inside = f"<span>{a}</span> <b>{b}</b> <b>{c}</b> <span>{d}</span>"
    return f'<span class="whole"><i>{name}</i> = <span class="matrix">{inside}</span></span>'
