"""Templates. Each escapes every value by default, so a name cannot become markup by oversight."""

import re
from base64 import b64encode
from collections.abc import Collection
from functools import lru_cache, partial
from hashlib import sha256
from typing import Any

import jinja2
from jinja2 import BytecodeCache, ChoiceLoader, Environment, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from simtiles.compile.kernel_cache import CacheFile
from simtiles.core.version import build_name
from simtiles.report.boards.pictures import data_url
from simtiles.report.parts import Table
from simtiles.report.words import NOT_PEOPLE, Markdown, anchor, fenced, markdown


def _markdown_table(table: Table) -> Markdown:
    def line(cells: list[str]) -> str:
        return "| " + " | ".join(markdown(cell.replace("\n", " / ")) for cell in cells) + " |"

    rule = "|" + "---|" * table.names + "--:|" * (len(table.header) - table.names)
    lines = [f"{markdown(table.title)}:\n"] if table.title else []
    lines += [line(table.header), rule, *map(line, table.rows)]
    if table.omitted:
        lines += ["", markdown(table.omitted)]
    return Markdown("\n".join(lines))


def _headings(header: list[str]) -> str:
    """As CSS variables, with which a phone labels each cell. No letter can end the string."""
    texts = (
        re.sub(r"[^\w ]", lambda c: f"\\{ord(c[0]):x} ", h.replace("\n", ", ")) for h in header
    )
    return "".join(f"--h{place}:'{text}';" for place, text in enumerate(texts, 1))


def _text(paged: Collection[str], marked: str) -> Markup:
    """With a link for each level that has a page. Only a very long word may be broken."""
    parts = []
    for place, part in enumerate(re.split("[\x02\x03]", marked)):
        text = re.sub(r"\S{27,}", r"<span class=long>\g<0></span>", str(escape(part)))
        is_link = place % 2 and part in paged
        parts.append(f'<a class=name href="#level-{anchor(part)}">{text}</a>' if is_link else text)
    return Markup("".join(parts))


@lru_cache(maxsize=4096)
def _figure(text: str) -> Markup:
    """A line may break before a figure's interval, or between its ends, and nowhere else."""
    parts = re.split(r" (?=[±(])|(?<=[;/]) |(?<=[a-z],) ", text)
    joined = (p.replace(" ", "\xa0") if re.search(r"\d", p) and len(p) < 26 else p for p in parts)
    return Markup(" ").join(part.replace("\xa0to\xa0", " to\xa0") for part in joined)


class _CompiledTemplates(BytecodeCache):
    """Beside the kernels. Compiling them takes a tenth of a small report's time."""

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self._file(bucket).read() or b"")

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._file(bucket).get(bucket.bytecode_to_string)

    def _file(self, bucket: Bucket) -> CacheFile:
        escapes = bucket.environment.autoescape
        origin = bucket.key, bucket.checksum, escapes, jinja2.__version__, build_name()
        return CacheFile("template", repr(origin))


def render(template: str, package: str = "simtiles.report", **values: Any) -> str:
    """A template of another package may use those of this one."""
    is_html = template.endswith(".html")
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("simtiles.report")]),
        bytecode_cache=_CompiledTemplates(),
        autoescape=is_html,
        finalize=None if is_html else markdown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"table": _markdown_table, "fenced": fenced, "data_url": data_url}
    environment.filters |= {"anchor": anchor, "headings": _headings, "figure": _figure}
    environment.filters["text"] = partial(_text, values.get("paged", ()))
    environment.filters["sha256"] = lambda text: b64encode(sha256(text.encode()).digest()).decode()
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(template).render(not_people=NOT_PEOPLE, **values)
