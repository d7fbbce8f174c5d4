"""Templates. Each escapes every value by default, so a name cannot become markup by oversight."""

from base64 import b64encode
from hashlib import sha256
from typing import Any

from simtiles.report.pictures import data_url
from simtiles.report.view import Table
from simtiles.report.words import NOT_PEOPLE, Markdown, fenced, markdown


def _markdown_table(table: Table) -> Markdown:
    def line(cells: list[str]) -> str:
        return "| " + " | ".join(markdown(cell.replace("\n", " / ")) for cell in cells) + " |"

    rule = "|" + "---|" * table.names + "--:|" * (len(table.header) - table.names)
    lines = [line(table.header), rule, *map(line, table.rows)]
    if table.omitted:
        lines += ["", markdown(table.omitted)]
    return Markdown("\n".join(lines))


def render(template: str, **values: Any) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    is_html = template.endswith(".html")
    environment = Environment(
        loader=PackageLoader("simtiles.report"),
        autoescape=is_html,
        finalize=None if is_html else markdown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"table": _markdown_table, "fenced": fenced, "data_url": data_url}
    environment.filters["sha256"] = lambda text: b64encode(sha256(text.encode()).digest()).decode()
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(template).render(not_people=NOT_PEOPLE, **values)
