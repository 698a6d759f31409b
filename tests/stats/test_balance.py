import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cctk.exports import small_groups
from cctk.stats import balance


def test_a_difference_of_means_is_welchs():
    first, second = [21, 25, 30, 44, 23], [35, 61, 29, 50, 48, 52]
    difference, p = balance.mean_difference(first, second)
    known = stats.ttest_ind(second, first, equal_var=False)
    assert (difference.low, difference.high, p) == pytest.approx(
        (*known.confidence_interval(), known.pvalue)
    )
    assert balance.mean_difference([1], second)[0].reason == "a group has under two numbers"
    assert balance.mean_difference([1, 1], [2, 2])[1] is None


def test_shuffles_come_near_the_exact_test():
    totals, own = [7, 6, 5], [6, 2, 1]
    law = stats.multivariate_hypergeom(totals, 9)
    chances = np.array([law.pmf([a, b, 9 - a - b]) for a in range(8) for b in range(7)])
    exact = chances[chances <= law.pmf(own) * (1 + 1e-9)].sum()
    assert balance.categories_p(own, [1, 4, 4]) == pytest.approx(exact, abs=0.01)


def test_small_groups_are_merged():
    def merged(*values, numeric=()):
        table = pd.DataFrame({"a": list(map(str, values))})
        return small_groups.merged(table, numeric)["a"].value_counts().to_dict()

    assert merged(*"xxxxxyyyzz") == {"x": 5, "other (merged)": 5}
    assert merged(*"xxxxxxyyyyyz") == {"x": 6, "y or other (merged)": 6}
    ranges = {"22 or less": 5, "23 to 27": 5, "28 or more": 7}
    assert merged(*range(18, 34), 91, numeric=["a"]) == ranges


@pytest.mark.parametrize("seed", range(20))
def test_no_combination_describes_under_five_people(seed):
    random = np.random.default_rng(seed)
    size = random.integers(5, 80)
    table = pd.DataFrame({name: random.geometric(0.4, size) for name in "abc"}).astype("str")
    table = table.mask(random.random(table.shape) < 0.1, small_groups.NOT_GIVEN)
    merged = small_groups.merged(table, ["b"])
    assert merged.value_counts(dropna=False).min() >= 5
    for was, now in zip(table["a"], merged["a"], strict=True):
        assert now == was or now.endswith(small_groups.MERGED)
