"""How results show themselves: one description, rendered for a terminal or for Jupyter."""

from html import escape
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from coursekit.docstrings import documented

if TYPE_CHECKING:
    from matplotlib.axes import Axes
else:
    Axes = Any  # matplotlib is slow to load, so it waits until something is drawn

Part: TypeAlias = str | pd.DataFrame


def number(value: float) -> str:
    """Four significant digits, without turning thousands into powers of ten."""
    return f"{value:,.0f}" if 1e4 <= abs(value) < 1e12 else f"{value:.4g}"


class Report:
    """A result that prints as a title followed by sentences and tables."""

    def __init_subclass__(cls) -> None:
        plot = vars(cls).get("plot")
        if plot and plot.__doc__ and "\n" not in plot.__doc__:  # It takes nothing but `ax`.
            plot.__doc__ += "\n\nParameters\n----------\n$ax\n\nReturns\n-------\n$Axes"
        documented(cls)

    def parts(self) -> list[Part]:
        """The title, then what to show under it."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join(
            part
            if isinstance(part, str)
            else part.to_string(float_format=number, na_rep="–", max_rows=30)
            for part in self.parts()
        )

    def _repr_html_(self) -> str:
        title, *rest = self.parts()
        body = (
            f"<p>{escape(part)}</p>"
            if isinstance(part, str)
            else part.to_html(float_format=number, na_rep="–", max_rows=30, border=0)
            for part in rest
        )
        # MathJax would set the text between two dollar signs in a user's labels as math.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><strong>{escape(str(title))}</strong></p>{''.join(body)}</div>"
        )
