"""A Sphinx extension that writes formulas as MathML, which a browser draws with no network."""

import re

from docutils import nodes
from docutils.utils.math.latex2mathml import tex2mathml
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

THIN_SPACE = '<mspace width="0.17em"></mspace>'


def mathml(tex: str, as_block: bool) -> str:
    """Docutils' translation, set as TeX would set it."""
    tex = re.sub(r"(\\hat ?(?:\\[a-z]+|\w|\{.*?\}))_", r"\1{}_", tex)  # or the index goes beneath
    text = tex2mathml(tex, as_block=as_block)
    text = re.sub(r"(?=<mo[^>]*>[/|]<)<mo", '<mo lspace="0" rspace="0"', text)
    text = re.sub(r"(</m[in]>|</msub>)(?=\s*<mi>ln<)", rf"\1{THIN_SPACE}", text)
    return re.sub(r"(<mo>&ApplyFunction;</mo>)(?!\s*<mo)", rf"\1{THIN_SPACE}", text)


def write_inline(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(mathml(node.astext(), as_block=False))
    raise nodes.SkipNode


def write_block(writer: HTML5Translator, node: nodes.math_block) -> None:
    writer.body.append(f'<div class="formula">{mathml(node.astext(), as_block=True)}</div>')
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (write_inline, None), (write_block, None))
