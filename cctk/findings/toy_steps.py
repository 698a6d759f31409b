"""The working from a toy study's ratings to α, in exact fractions so that it checks by hand."""

from fractions import Fraction

from cctk.stats.labels import Floats
from cctk.stats.prevalence import Working


def steps(working: Working) -> list[tuple[str, str]]:
    """Each step's explanation in Markdown, and its formula in LaTeX."""
    observed, expected = working.agreement.coincidences, working.by_chance
    do, de = working.observed_disagreement, working.expected_disagreement
    zeros, ones = (round(total) for total in observed.sum(axis=1))
    n = zeros + ones
    pairs = [rf"\tfrac{{{a} \cdot {b}}}{{{a + b - 1}}}" for a, b in working.counts if a and b]
    o01, e01 = _exact(observed[0, 1]), _exact(expected[0, 1])
    alpha = _worked_out(1 - do / de) if de else r"\text{undefined}"
    return [
        (
            "**1. Pair each 0 with each 1 of its comment,** over the comment's ratings less one.",
            rf"o_{{01}} = {' + '.join(pairs)} = {o01}" if pairs else "o_{01} = 0",
        ),
        (
            f"**2. Do the same as if all {n} paired ratings were of one comment:** that is chance.",
            rf"e_{{01}} = \tfrac{{{zeros} \cdot {ones}}}{{{n - 1}}} = {e01}",
        ),
        (
            "**3. Fill in the coincidence matrices.** Disagreement is off the diagonal.",
            rf"o = {_matrix(observed)} \quad e = {_matrix(expected)}",
        ),
        (
            "**4. Add it up.** The observed disagreement is Do, and the expected is De.",
            _lines(
                rf"D_o &= o_{{01}} + o_{{10}} = {_worked_out(do)}",
                rf"D_e &= e_{{01}} + e_{{10}} = {_worked_out(de)}",
            ),
        ),
        (
            "**5. Compare the two.**",
            rf"\alpha = 1 - \frac{{D_o}}{{D_e}} = 1 - \frac{{{_exact(do)}}}{{{_exact(de)}}}"
            rf" = {alpha}",
        ),
        (
            f"Krippendorff also divides both by the {n} paired ratings, which leaves α as it is.",
            _lines(rf"D_o / {n} &= {_worked_out(do / n)}", rf"D_e / {n} &= {_worked_out(de / n)}"),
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
    if _is_short(value):
        return f"{float(fraction):g}"
    sign = "-" if fraction < 0 else ""
    return rf"{sign}\tfrac{{{abs(fraction.numerator)}}}{{{fraction.denominator}}}"


def _worked_out(value: float) -> str:
    return _exact(value) if _is_short(value) else rf"{_exact(value)} \approx {value:z.3f}"


def _matrix(cells: Floats) -> str:
    (a, b), (c, d) = [[_exact(cell) for cell in row] for row in cells]
    return rf"\begin{{pmatrix}} {a} & \mathbf{{{b}}} \\[3pt] \mathbf{{{c}}} & {d} \end{{pmatrix}}"


def _lines(*lines: str) -> str:
    return r"\begin{aligned} " + r" \\ ".join(lines) + r" \end{aligned}"
