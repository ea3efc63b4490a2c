import numpy as np
import pytest
from hypothesis import given, strategies
from scipy.stats import kendalltau

from mariogen.errors import InputError
from mariogen.qa.ordering import (
    kendall_tau,
    order_text,
    parse_order,
    recall_at,
    retrieval_candidates,
    retrieval_score,
    tau_at,
)


@pytest.mark.parametrize(
    ("predicted", "truth", "tau"),
    [
        ("abc", "abc", 1),
        ("cba", "abc", -1),
        ("bac", "abc", 1 / 3),  # ac and bc agree, ab doesn't
        ("bca", "abc", -1 / 3),
        ("badc", "abcd", 2 / 6),
        ("bdac", "abcd", 0),
        ("abcd", "dabc", 0),
        ("a", "a", 0),
        ("", "", 0),
    ],
)
def test_tau_on_paper(predicted, truth, tau):
    assert kendall_tau(predicted, truth) == pytest.approx(tau)


@given(
    strategies.integers(2, 11).flatmap(lambda n: strategies.tuples(*[strategies.permutations(range(n))] * 2))
)
def test_tau_agrees_with_scipy(orders):
    ranks = [np.argsort(order) for order in orders]
    assert kendall_tau(*orders) == pytest.approx(kendalltau(*ranks).statistic)


@pytest.mark.parametrize(
    ("predicted", "truth"), [("ab", "abc"), ("aab", "abc"), ("abd", "abc"), ("aa", "aa")]
)
def test_tau_refuses_orders_of_other_frames(predicted, truth):
    with pytest.raises(InputError, match="two orders of the same frames"):
        kendall_tau(predicted, truth)


@pytest.mark.parametrize(
    ("k", "recall", "tau", "product"),
    [
        (1, 0, 0, 0),
        (2, 1 / 4, 0, 0),  # one hit has no order
        (4, 2 / 4, -1, -1 / 2),
        (5, 3 / 4, 1 / 3, 1 / 4),
        (30, 1, 2 / 6, 1 / 3),
    ],
)
def test_retrieval_on_paper(k, recall, tau, product):
    retrieved, truth = "xbyadzc", "abcd"
    assert recall_at(k, retrieved, truth) == pytest.approx(recall)
    assert tau_at(k, retrieved, truth) == pytest.approx(tau)
    assert retrieval_score(k, retrieved, truth) == pytest.approx(product)


def test_orders_are_read_back():
    assert parse_order(order_text([2, 0, 1])) == [2, 0, 1]


@pytest.mark.parametrize("text", ["1 2 3", "0 0 1", "0 one"])
def test_other_text_is_no_order(text):
    with pytest.raises(InputError, match="is no order"):
        parse_order(text)


def test_candidates_are_fixed_and_hide_the_order():
    episodes, own = np.arange(2000) // 20, np.array([47, 41, 44])
    candidates = retrieval_candidates("q1", own, episodes)
    assert len(set(candidates)) == 500
    assert set(candidates[episodes[candidates] == 2]) == set(own)
    assert np.array_equal(candidates, retrieval_candidates("q1", own[::-1], episodes))
    assert set(candidates) != set(retrieval_candidates("q2", own, episodes))
    places = [retrieval_candidates(f"q{n}", own, episodes).tolist().index(47) for n in range(200)]
    assert 200 < np.mean(places) < 300


def test_a_small_pool_gives_all_that_it_has():
    assert sorted(retrieval_candidates("q", np.array([0, 1]), np.array([5, 5, 5, 6, 7]))) == [0, 1, 3, 4]
