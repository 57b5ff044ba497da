import pickle
import random

import numpy as np
import pytest

from ddmlab.errors import UserError
from ddmlab.language.expressions import Expression

nan = np.nan
VALUES = {
    "k": 2.0,
    "x": np.array([1.0, nan, -3.0]),
    "n": np.array([7, 8, 9]),
    "task": np.array(["Easy ", "hard", None], object),
    "flag": np.array(["TRUE", "0.0", "1"], object),
    "RT (s)": np.array([0.5, 0.25, 1.0]),
    "respDots.keys": np.array(["left", "Right", "left"], object),
    "corrAns": np.array(["left", "right", "right"], object),
    "k-n": 5.0,
    "class": 3.0,
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("k * x + 1", [3, nan, -5]),
        ("-k ** 2", -4),
        ("2 * k^3", 16),
        ("n // 2 + n % 2", [4, 4, 5]),
        ("n ** -1", [1 / 7, 1 / 8, 1 / 9]),
        ("1e-3 + 010", 10.001),
        ("sqrt(abs(-4)) + log(exp(k))", 4),
        ("min(n, 8, 9) + max(x, 0)", [8, nan, 8]),
        ("x ** 0", [1, nan, 1]),
        ("sign(x) + sign(n - 8)", [0, nan, 0]),
        ("tanh(log(k))", 0.6),
        ("logistic(log(k)) + logistic(1000 * x)", [5 / 3, nan, 2 / 3]),
        ("x > 0", [1, nan, 0]),
        ("x != 1", [0, nan, 1]),
        ("7 < n <= 8", [0, 1, 0]),
        ("(n > 7) + (n > 8)", [0, 1, 2]),
        ("not x > 0", [0, nan, 1]),
        ("x > 0 and n > 0", [1, nan, 0]),
        ("x > 0 or n == 8", [1, 1, 0]),
        ("n / 100 * 100 == 7", [1, 0, 0]),
        ("where(x > 0, 10, n)", [10, nan, 9]),
        ("task == 'easy'", [1, 0, nan]),
        ('task not in ["HARD", "other"]', [1, 0, nan]),
        ("n in [7, 9]", [1, 0, 1]),
        ("flag == true", [1, 0, 1]),
        ("flag * 2", [2, 0, 2]),
        ("where(n > 7, 'a', 'b') == 'a'", [0, 1, 1]),
        ("RT (s)", [0.5, 0.25, 1]),
        ("RT (s) * 1000", [500, 250, 1000]),
        ("`RT (s)`*k", [1, 0.5, 2]),
        ("respDots.keys == corrAns", [1, 1, 0]),
        ("k-n", 5),
        ("k - n", [-5, -6, -7]),
        ("class + 1", 4),
        ("log(x) + 1 / (k - 2) + exp(1000 * k)", [np.inf, nan, nan]),
    ],
)
def test_an_expression_has_its_value(text, expected):
    with np.errstate(all="raise"):
        np.testing.assert_allclose(Expression.parse(text, VALUES).evaluate(VALUES), expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("k * tsak", "Did you mean `task`"),
        ("sqr(k)", "Did you mean `sqrt`"),
        ("2 * RT (ms)", r"Did you mean `RT \(s\)`"),
        ("n = 1", "`==`"),
        ("x > 0 & n > 0", "`and`"),
        ("task == 'easy", "not closed"),
        ("k k", "operator"),
        ("", "Cannot read"),
        ("where(k)", "if_false"),
        ("n in 3", "list"),
        ("k[0]", "Use arithmetic"),
        ("k.real", "not a known name"),
        ("open('f')", "not a function"),
        ("9 ** 9 ** 9 ** 9", "too large"),
        ("task * 2", "`task` holds `Easy`"),
        ("-" * 60 + "k", "nested"),
        ("(" * 900 + "k" + ")" * 900, "Cannot read"),
        ("0 < (" * 30 + "k" + ") < 1" * 30, "`and`"),
        ("k + " * 600 + "k", "at most"),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes_say_what_to_do(text, message):
    with pytest.raises(UserError, match=message):
        Expression.parse(text, VALUES).evaluate(VALUES)


def test_an_expression_knows_its_names_and_where_it_steps():
    smooth = Expression.parse("gain * exp(-t / `time constant`) + a.b", None)
    assert smooth.names == {"gain", "t", "time constant", "a.b"}
    assert not smooth.switches("t")
    assert not Expression.parse("t<.05 * (x > 0)", ["t<.05", "x"]).switches("t")
    for text in ["t > 1", "where(t, 1, 2)", "not t", "t % 2", "x and t", "(t > 1) * (x > 1)"]:
        assert len(Expression.parse(text, None).switches("t")) == 1


def test_case_matters_unless_waived():
    assert Expression.parse("rt (S) * K", VALUES, any_case=True).names == {"RT (s)", "k"}
    with pytest.raises(UserError, match="Did you mean `k`"):
        Expression.parse("K", VALUES)


def test_survives_pickling():
    expression = Expression.parse("RT (s) * k", VALUES)
    copy = pickle.loads(pickle.dumps(expression))
    assert len({copy, expression}) == 1
    assert copy.evaluate(VALUES).tolist() == [1, 0.5, 2]


def test_fuzz_gives_only_clean_errors():
    rng = random.Random(0)
    values = [*VALUES, "0", "1", "2.5", "1e308", "'a'", "''", "true"]
    forms = ["{} + {}", "{} ** {}", "{} % {}", "({}) / {}", "{} == {}", "{} < {}", "not {}", "-{}"]
    forms += ["{} and {}", "{} in [{}, {}]", "where({}, {}, {})", "min({}, {})", "log({})"]
    noise = [*"()[]{},:.'\"`\\#@*=\n\0é٣²", "lambda", " if ", " is ", "_0", "exp", "1j", "()"]

    def grow(depth):
        if depth == 0:
            return rng.choice(values)
        return rng.choice(forms).format(*(grow(rng.randrange(depth)) for _ in range(3)))

    evaluated = 0
    for _ in range(4000):
        text = grow(rng.randrange(4))
        for _ in range(rng.randrange(3)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(noise) + text[at + rng.randrange(2) :]
        try:
            with np.errstate(all="raise"):
                result = Expression.parse(text, VALUES).evaluate(VALUES)
        except UserError:
            continue
        assert result.shape in [(), (3,)]
        evaluated += 1
    assert evaluated > 500
