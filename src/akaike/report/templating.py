"""The Jinja environment of every page, with the filters that write numbers and lists."""

import math
import re
from collections.abc import Iterable
from functools import cache

import jinja2
from markupsafe import Markup

from akaike import rounding
from akaike.locations import WORKFLOW
from akaike.report import escaping
from akaike.report.displays import displays
from akaike.report.latex import latex
from akaike.report.stories import direction, stories, without_margins
from akaike.text import counted, plural


@cache
def environment() -> jinja2.Environment:
    """HTML is escaped automatically; LaTeX and RTF templates escape with a filter."""
    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader(WORKFLOW / "templates"),
        autoescape=jinja2.select_autoescape(disabled_extensions=("tex", "rtf"), default=True),
        undefined=jinja2.StrictUndefined,
        extensions=["jinja2.ext.do"],
        keep_trailing_newline=True,
        auto_reload=False,
        bytecode_cache=jinja2.FileSystemBytecodeCache(),
    )
    filters = (*rounding.RULES, latex, escaping.rtf, escaping.data_uri, series, counted, plural, files_linked)
    jinja.filters.update({function.__name__: function for function in filters})
    jinja.filters["apply"] = lambda value, function: function(value)
    jinja.tests["finite"] = lambda value: value is not None and math.isfinite(value)
    jinja.globals.update({f.__name__: f for f in (stories, direction, without_margins, displays)})
    return jinja


def series(items: Iterable[str], most: int = 6, tag: str = "", last: str = "and") -> Markup:
    """`a, b and c` as HTML, or `a, b and 7 more`, with each item in `tag` if one is given."""
    pattern = Markup(f"<{tag}>{{}}</{tag}>" if tag else "{}")
    words = [pattern.format(item) for item in items]
    if len(words) > most + 1:
        words[most:] = [Markup(f"{len(words) - most:,} more")]
    return Markup(f" {last} ").join(filter(None, [Markup(", ").join(words[:-1]), *words[-1:]]))


def files_linked(html: str) -> Markup:
    """Makes a link of each `<code>tables/name</code>`. The page's script points it at any embedded copy."""
    link = r'<a class="file" href="tables/\1" download="\1">\g<0></a>'
    return Markup(re.sub(r"<code>tables/([\w-]+\.\w+)</code>", link, str(html)))
