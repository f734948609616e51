"""A table that is written out in any mix of the accepted layouts is read back cell for cell."""

import csv
import io

from hypothesis import given, settings
from hypothesis import strategies as st

from ldp_envs.datasets import read_table

COLUMNS = {
    "kind": ["cat", "dog", "cat", "hen", "dog", "cat"],
    "answer": ["yes, often", "no", "no", "not at all", "yes, often", "no"],
    "home town": ["New York", "Bath", "York", "Bath", "New York", 'The "Hut"'],
    "tags": ["a;b", "c", "b|c", "c", "a;b", "a;c;d"],
    "size": ["1.5", "2.25", "-3", "0.5", "7", "1.5"],
    "price": ["1,5", "2,25", "3", "0,5", "7", "1,5"],
    "2024": ["5", "36", "0", "5", "12", "7"],
    "coat": ["tan", "", "red", "tan", "", "red"],
}
ABOVE = ["", "Pets by weight\n\n", "Pets, weighed\n", "# by hand, in May\n", "Pets\n-----\n"]
BELOW = ["", "\n\n", "\nSource: the vet\n"]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(
    names=st.lists(st.sampled_from(list(COLUMNS)), min_size=2, unique=True),
    separator=st.sampled_from(",;\t|"),
    above=st.sampled_from(ABOVE),
    below=st.sampled_from(BELOW),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    header=st.sampled_from([None, True]),
    data=st.data(),
)
def test_a_named_column_finds_the_whole_table(
    tmp_path_factory, names, separator, above, below, quoting, line_end, encoding, header, data
):
    rows = [list(row) for row in zip(*(COLUMNS[name] for name in names), strict=True)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerows([names, *rows])
    below = "" if header else below  # with `header`, the last rows are all data
    path = tmp_path_factory.getbasetemp() / "generated.csv"
    path.write_text(above + text.getvalue() + below, encoding, newline=line_end)

    table = read_table(path, data.draw(st.sampled_from(names)), header=header)
    assert (list(table.columns), table.cells.to_numpy().tolist()) == (names, rows)
