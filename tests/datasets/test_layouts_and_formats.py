"""Files as benchmarks and survey tools distribute them, and the options that settle a doubt."""

import gzip
import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

from ldp_envs.datasets import load_labelled, read_table

FRUIT = "mass,fruit\n120.5,pear\n8.25,fig\n140,pear\n"
LONG = ("x" * 99 + " ") * 1400  # more than `csv` takes as one cell
ARFF = (
    "% fruit, weighed\n@RELATION fruit\n@attribute mass real\n@attribute crate {1,2}\n"
    "@attribute fruit {pear,fig}\n@data\n120.5,1,pear\n8.25,2,fig\n140,2,pear\n3,?,fig\n"
)


def zipped(**files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def labels(table):
    return [table.label_names[code] for code in table.labels]


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped(fruit=data)])
def test_archives(save, pack):
    assert read_table(save(pack(FRUIT.encode()))).numbers("mass").values == (120.5, 8.25, 140)


def test_parquet(save):
    pytest.importorskip("pyarrow")
    data = pd.read_csv(io.StringIO(FRUIT)).to_parquet()
    assert read_table(save(data)).numbers("mass").values == (120.5, 8.25, 140)
    with pytest.raises(ValueError, match="as Parquet"):
        read_table(save(data[:-9]))


def test_arff_keeps_nominal_numbers_as_categories(save):
    table = load_labelled(save(ARFF), "fruit")
    assert labels(table) == ["pear", "fig", "pear"]
    assert table.feature_names == ("mass", "crate=1", "crate=2")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("-1 2:0.25 7:1\n+1 1:3\n", "LIBSVM"),
        (ARFF.replace("real", "string"), "as ARFF"),
        (ARFF.replace("140,2", "140,7"), "as ARFF"),
        (gzip.compress(FRUIT.encode(), mtime=0)[:-12], "not a readable"),
        (zipped(train=FRUIT, test=FRUIT), "holds 'train', 'test'; unpack"),
    ],
    ids=["libsvm", "strings", "undeclared", "cut short", "two files"],
)
def test_other_formats_are_named(save, content, message):
    with pytest.raises(ValueError, match=message):
        read_table(save(content))


@pytest.mark.parametrize(
    "text",
    [
        "s,s,t\nu,v,w\nu,s,t\n",  # a first row with two equal cells
        "oak,tall,t\nelm,low,w\noak,low,t\n",
        "oak,tall,t\nelm,low,w\noak,tall,t\n",
        "12 0 t\n-3 5 w\n7 7 t\n",
        "  12   0 t \n  -3   5 w \n   7   7 t\n",
        "1,2,t\n5,3,w\n4,9,t\n",
        "A title\n1,7,t\n5,3,w\n4,9,t\n",
    ],
)
def test_no_row_is_lost_without_a_header(save, text):
    assert labels(load_labelled(save(text), "column 3")) == ["t", "w", "t"]


@pytest.mark.parametrize(
    ("text", "column", "first"),
    [
        ("7 12 0\n1 -3 5\n", "column 1", ("7", "1")),
        ("oak,,t\nelm,low,w\noak,low,t\n", "column 3", ("oak", "elm", "oak")),
        ("oak,low,t\nelm,low,w\noak,tall,t\n", None, ("oak", "elm", "oak")),
    ],
    ids=["spaces, label first", "a gap in the first row", "no column asked for"],
)
def test_a_first_row_of_data_is_recognised(save, text, column, first):
    assert read_table(save(text), column).column("column 1").values == first


def test_no_row_changes_the_separator_of_a_declared_header(save):
    assert read_table(save("y\nu;y\nv;y\n"), "y", header=True).column("y").values == ("u;y", "v;y")


def test_a_header_that_cannot_be_told_from_data_names_the_option(save):
    path = save("oak,t\nelm,w\nash,w\n")
    with pytest.raises(ValueError, match="header=False"):
        load_labelled(path, "column 2")
    assert labels(load_labelled(path, "column 2", header=False)) == ["t", "w", "w"]
    assert read_table(save("2020,2030\n5,6\n"), header=True).columns == ("2020", "2030")


@pytest.mark.parametrize(
    "text", ["0.5,9,0\n0.7,2,1\n0.1,4,0\n", "0.5,2,0\n0.7,9,1\n0.1,4,0\n", "5,9,u\n7,2,v\n1,4,w\n"]
)
def test_a_number_as_the_label_picks_no_row_of_data(save, text):
    with pytest.raises(ValueError, match="'column 3' if you count from 0"):
        load_labelled(save(text), 2)


def test_position_0_is_told_the_name_of_the_first_column(save):
    with pytest.raises(ValueError, match="first column is 'column 1'"):
        load_labelled(save("1,7\n2,9\n"), 0)


def test_a_value_as_the_label_picks_no_row_of_data(save):
    with pytest.raises(ValueError, match="no column 'yes'; choose from 'town', 'came'"):
        load_labelled(save("town,came\nBath,no\nYork,yes\nBath,yes\nYork,no\n"), "yes")


@pytest.mark.parametrize("header", ["0,1,2", "name,7,2"])
def test_a_header_may_hold_numbers(save, header):
    assert labels(load_labelled(save(f"{header}\n5,3,u\n6,8,v\n"), 2)) == ["u", "v"]


@pytest.mark.parametrize("title", ["", "Sales\n\n"])
@pytest.mark.parametrize(
    "text", ["2024\n5\n36\n", "2024,2019\n5,8\n36,1\n", "0.5;2024\n8;5\n1;36\n"]
)
def test_a_year_is_a_name_and_not_a_position(save, title, text):
    assert read_table(save(title + text), "2024").numbers("2024").values == (5, 36)


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("age coat\n29 tan\n49 \n", "age"),
        ("a , 29\nb , 49\n\nSource: the vet\n", "column 2"),
        ("29 1,5 7\n49 2 7\n", "column 1"),
        (LONG + "29\n" + LONG + "49\n", "column 1401"),
    ],
    ids=["an empty last cell", "padded commas", "decimal commas", "very long lines"],
)
def test_spaces_as_separators_and_as_padding(save, text, column):
    assert read_table(save(text), column).numbers(column).values == (29, 49)


@pytest.mark.parametrize("label", [None, "Q7"])
@pytest.mark.parametrize(
    "extra",
    [
        'Duration,How do you get to work?\n"{""ImportId"":""duration""}","{""ImportId"":""Q7""}"\n',
        ",Response\n",
    ],
)
def test_further_header_rows_of_survey_exports(save, extra, label):
    table = read_table(save(f"Duration,Q7\n{extra}31,bus\n48,bike\n"), label)
    assert (table.column("Q7").values, table.numbers("Duration").values) == (
        ("bus", "bike"),
        (31, 48),
    )
    assert "of further headers" in table.notes[0]


def test_the_number_of_header_rows_can_be_given(save):
    path = save("Commuting\nQ6,Q7\nWhere?,How?\nBath,bus\nTotal,5\n")
    assert read_table(path, "Q7", header=2).column("Q7").values == ("bus", "5")


def test_a_category_named_total(save):
    path = save("eclipse,count\nAnnular,5\nPartial,4\nTotal,9\n")
    with pytest.raises(ValueError, match=r"line 4, may be a total.* header=True"):
        read_table(path, "eclipse")
    told = read_table(path, "eclipse", header=True)
    assert told.column("eclipse").values == ("Annular", "Partial", "Total")
    assert read_table(path, "count").numbers("count").values == (5, 4)
    assert read_table(path, "count", header=True).numbers("count").values == (5, 4, 9)


def test_a_total_below_numbers_is_no_category(save):
    assert read_table(save("age,n\n7,5\n8,4\nTotal,9\n"), "age").numbers("age").values == (7, 8)


def test_scattered_gaps_in_many_rows_need_a_choice(save):
    path = save("size,coat,y\n0,,u\n,red,v\n10,red,u\n0,tan,v\n5,tan,\n")
    with pytest.raises(ValueError, match=r"3 of 5 rows.*missing='drop'.*missing='keep'"):
        load_labelled(path, "y")
    assert len(load_labelled(path, "y", missing="drop").labels) == 2
    kept = load_labelled(path, "y", missing="keep")
    np.testing.assert_allclose(
        kept.features * 2**0.5, [[-1, 0, 0], [0, 1, 0], [1, 1, 0], [-1, 0, 1]]
    )


def test_codes_for_missing_cells(save):
    table = read_table(save("age\n31\n-999\n-999.0\nrefused\n"), missing=[-999, "refused"])
    assert (table.numbers("age").values, table.numbers("age").missing) == ((31,), 3)


@pytest.mark.parametrize(
    ("cell", "code", "decimal"),
    [
        ("-999.00", -999, None),
        ("-999.000", "-999", None),
        ("-999,0", -999, None),
        ("99,9", 99.9, ","),
        ("9.999", 9999, ","),
        ("-9.99e2", -999, "."),
    ],
)
def test_a_code_matches_its_number_however_it_is_written(save, cell, code, decimal):
    path = save(f"who;age\nu;31\nv;{cell}\nw;998\n")
    assert read_table(path, missing=[code], decimal=decimal).numbers("age").values == (31, 998)


def test_a_code_matches_a_float32():
    frame = pd.DataFrame({"y": list("uvuv"), "x": np.float32([1, 2, -99.9, 3])})
    assert labels(load_labelled(frame, "y", missing=[-99.9])) == ["u", "v", "v"]


def test_a_column_that_was_made_the_index_is_found():
    frame = pd.read_csv(io.StringIO(FRUIT)).set_index("fruit")
    assert labels(load_labelled(frame, "Fruit")) == ["pear", "fig", "pear"]


def test_what_is_said_of_all_other_columns_is_applied(save):
    path = save("size,zip,y\n1,8001,u\n2,3011,v\n3,3011,u\n")
    names = load_labelled(path, "y", columns={"size": "number", "*": "category"}).feature_names
    assert names == ("size", "zip=3011", "zip=8001")
    ranged = load_labelled(path, "y", columns={"*": (0, 4)})
    np.testing.assert_allclose(ranged.features * 2**0.5, [[-0.5, 1], [0, 1], [0.5, 1]], atol=1e-9)
    assert not ranged.learned_scaling


def test_a_column_that_overrules_the_files_decimal_mark_is_refused(save_workbook):
    path = save_workbook(Sizes=[["size"], [2.125], ["2,5"]])
    with pytest.raises(ValueError, match=r"may be 2.125 or 2125; give decimal="):
        read_table(path).numbers("size")


def test_the_message_about_a_stray_word_gives_the_option_that_reads_it(save):
    path = save("size,zip,y\n1,8001,u\n2,3011,v\n3,EC1A,u\n")
    option = {"zip": "category", "*": "auto"}
    with pytest.raises(ValueError, match=r"line 4.*'EC1A'") as caught:
        load_labelled(path, "y")
    assert f"columns={option}" in str(caught.value)
    names = load_labelled(path, "y", columns=option).feature_names
    assert names == ("size", "zip=3011", "zip=8001", "zip=EC1A")
    assert load_labelled(path, "y", columns=["Size"]).feature_names == ("size",)


@pytest.mark.parametrize(("decimal", "value"), [(".", 1.234), (",", 1234)])
def test_decimal_settles_a_doubt(save, decimal, value):
    path = save("kind;size\ncat;950\ndog;1.234\n")
    assert read_table(path, decimal=decimal).numbers("size").values == (950, value)


def test_decimal_leaves_stored_numbers_alone(save_workbook):
    path = save_workbook(Sizes=[["size"], [3.101], ["3,5"]])
    assert read_table(path, decimal=",").numbers("size").values == (3.101, 3.5)


def test_formulas_with_no_saved_values_are_named(save_workbook):
    path = save_workbook(Sums=[["y", "x"], ["u", "=1+1"], ["v", "=2+2"]])
    with pytest.raises(ValueError, match="B2 have no saved values"):
        load_labelled(path, "y")


def test_a_formula_far_down_a_sheet_is_named(save_workbook):
    path = save_workbook(Sums=[["y", "x"], *[["u", 1]] * 300, ["v", "=2+2"], ["u", 1]])
    with pytest.raises(ValueError, match="B302 have no saved values"):
        read_table(path)


def test_a_table_that_goes_on_in_another_sheet_is_refused(save_workbook):
    path = save_workbook(May=[["y", "x"], ["u", 1], ["v", 2]], June=[["y", "x"], ["u", 3]])
    with pytest.raises(ValueError, match="one header in the sheets 'May', 'June'"):
        read_table(path, "y")


def test_a_first_row_that_counts_up_may_be_a_header_or_data(save):
    path = save("0,1\n1,1\n0,0\n")
    with pytest.raises(ValueError, match="header=True or header=False"):
        read_table(path)
    assert [len(read_table(path, header=header).cells) for header in (True, False)] == [2, 3]


@pytest.mark.parametrize("saved", ['t="str"><f>""</f><v></v>', "><f>1+1</f><v>2</v>"])
def test_a_formula_with_a_saved_value_needs_no_note(save, save_workbook, saved):
    with zipfile.ZipFile(save_workbook(Sums=[["y", "x"], ["u", "=1+1"]])) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet], changes = re.subn('"B2".*?</c>', f'"B2" {saved}</c>', parts[sheet])
    assert (changes, read_table(save(zipped(**parts))).notes) == (1, ())


def test_an_escaped_line_end_in_a_workbook_makes_no_new_category(save_workbook):
    path = save_workbook(Pets=[["kind"], ["cat_x000D_"], ["cat"]])
    assert read_table(path).column("kind").values == ("cat", "cat")


@pytest.mark.parametrize("name", ["adult", "penguins"])
def test_a_users_file_is_not_hidden_by_a_bundled_table(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text(FRUIT)
    assert labels(load_labelled(name, "fruit")) == ["pear", "fig", "pear"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"header": "yes"}, "header must be"),
        ({"header": -1}, "header must be"),
        ({"decimal": ";"}, "decimal must be"),
        ({"encoding": "ansi-ish"}, "unknown encoding"),
        ({"encoding": "hex"}, "unknown encoding"),
        ({"missing": "fill"}, "'drop' or 'keep'"),
        ({"missing": True}, "'drop', 'keep'"),
        ({"columns": 3}, "list of names"),
        ({"columns": ["weight"]}, "no column 'weight'"),
        ({"columns": {"mass": "numbr"}}, "did you mean 'number'"),
        ({"columns": {"mass": (5, 1)}}, "low below high"),
        ({"columns": {"mass": (0, 9)}, "bounds": {"Mass": (0, 5)}}, "give one"),
        ({"columns": {"mass": (0, 9), "fruit": ["pear", "plum"]}}, "line 3.*'fig' is not among"),
    ],
)
def test_bad_options(save, options, message):
    with pytest.raises(ValueError, match=message):
        load_labelled(save(FRUIT), "fruit", **options)
