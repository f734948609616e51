"""Self-contained HTML pages. Every value is escaped, so users' text stays text."""

import base64


def page(template: str, **values: object) -> bytes:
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
    return pages.get_template(template).render(**values).encode()
