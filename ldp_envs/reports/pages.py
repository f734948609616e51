"""Self-contained HTML pages. Every value is escaped, so users' text stays text."""

import base64
from pathlib import Path

from ldp_envs.runs.files import write_atomically


def write_page(path: Path, template: str, **values: object) -> None:
    """Fill a file of `templates/`. Its `embedded` filter turns PNG bytes into an image source."""
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("ldp_envs.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["embedded"] = lambda png: (
        f"data:image/png;base64,{base64.b64encode(png).decode()}"
    )
    write_atomically(path, pages.get_template(template).render(**values).encode())
