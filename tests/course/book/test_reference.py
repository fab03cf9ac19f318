from coursekit.course.book.markup import text_of
from coursekit.course.book.reference import docstring_html, make_pages

DOCSTRING = """\
The product a*b*c of `x_1` when p < 1.

mse   mean of e²
mae   mean of |e|

- one, which
  runs on
- two

>>> 1 < 2
True
"""


def test_formulas_and_columns_stay_as_typed():
    html = docstring_html(DOCSTRING)
    assert "<p>The product a*b*c of <code>x_1</code> when p &lt; 1.</p>" in html
    assert "<code>mse   mean of e²\nmae   mean of |e|</code>" in html
    assert html.count("<li>") == 2
    assert text_of(html).endswith(">>> 1 < 2 True")


def test_a_function_is_shown_as_one_calls_it_with_what_it_returns():
    text = text_of("".join(page.html for page in make_pages("A")))
    assert "ck.cross_validate(model, data, cv=5," in text
    assert "Returns CrossValidation" in text
    assert " at 0x" not in text


def test_arguments_become_a_list_of_definitions():
    html = docstring_html("Summary.\n\nParameters\n----------\nk : int\n    The `k` folds.\n")
    assert "<dt>k : int</dt><dd>    The <code>k</code> folds.\n</dd>" in html
    assert "---" not in text_of("".join(page.html for page in make_pages("A")))
