import csv
import io
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdc_core.documents import Document
from cdc_core.errors import InputError
from cdc_core.formats.delimited import read_table, split_rows
from cdc_core.formats.documents import format_time, parse_time

HEADER = ["id", "time", "author", "text"]
ROWS = [
    ["300000000000000008", "2011-07-01 12:00", "NA", 'José said "go, Roger"; yes'],
    ["007", "2011-07-25 13:30", "null", "two\nlines"],
    ["", "", "", "no id"],
]


def table(rows, **style):
    out = io.StringIO()
    csv.writer(out, **style).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


CLEAN = table([HEADER, *ROWS])


def test_cells_stay_strings_as_typed(read):
    documents, problems = read(CLEAN, "a.csv")
    assert problems == []
    assert documents[:2] == [
        Document("300000000000000008", 'José said "go, Roger"; yes', 1309521600, "NA"),
        Document("007", "two\nlines", 1311600600, "null"),
    ]
    assert documents[2].id


SAVED_AS = {
    "bom": "\ufeff" + CLEAN,
    "semicolons": "sep=;\n" + table([HEADER, *ROWS], delimiter=";"),
    "tabs": table([HEADER, *ROWS], delimiter="\t"),
    "old mac": table([HEADER, *ROWS], lineterminator="\r", quoting=csv.QUOTE_ALL),
    "title": table([["Tweets", "", "", ""], ["Post", "2011"], [], HEADER, *ROWS]),
    "empty rows": table([HEADER, [], ROWS[0], [""] * 4, *ROWS[1:], [" "]]),
    "headers": table([["Tweet ID", " createdAt", "Screen name", " Tweet Text"], *ROWS]),
    "trailing delimiter": table([HEADER, *([*row, ""] for row in ROWS)]),
    "spaces": "id, time, author, text\n" + table(ROWS, quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "workbook": workbook(notes=[["Collected in 2011"]], posts=[["My posts"], [], HEADER, *ROWS]),
}


@pytest.mark.parametrize("name", ["a.csv", "no-suffix"])
@pytest.mark.parametrize("variant", SAVED_AS)
def test_a_table_as_people_save_it_equals_the_clean_one(read, variant, name):
    assert read(SAVED_AS[variant], name) == read(CLEAN, "clean.csv")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "windows-1252"])
def test_other_encodings_need_the_option(read, encoding):
    with pytest.raises(InputError, match="--encoding"):
        read(CLEAN.encode(encoding), "a.csv")
    assert read(CLEAN.encode(encoding), "a.csv", encoding=encoding) == read(CLEAN, "a.csv")


def test_bad_bytes_far_down_spoil_only_their_row(read):
    documents, (problem,) = read(b"text\n" + b"fine\n" * 50 + b"Jos\xe9\nfine\n", "a.csv")
    assert (len(documents), problem.line, "--encoding" in problem.message) == (51, 52, True)


def test_rounded_ids_are_refused_not_merged(read):
    content = "id,text\n3E+17,one\n3E+17,two\n1e234,a Reddit id\n"
    documents, problems = read(content, "a.csv")
    assert [document.id for document in documents] == ["1e234"]
    assert [(problem.line, "spreadsheet" in problem.message) for problem in problems] == [
        (2, True),
        (3, True),
    ]
    assert len({document.id for document in read(content, "a.csv", id_column="")[0]}) == 3


def test_a_rounded_link_is_dropped_and_reported(read):
    documents, (problem,) = read("id,text,reply_to\n1,a,1.34e+18\n2,b,1.0\n", "a.csv")
    assert [document.reply_to for document in documents] == [None, "1"]
    assert "--reply-to-column" in problem.message


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('2,"never closed,x\n3,c,x\n', "quote"),
        ("2,a, b,x\n3,c,x\n", "must be in quotes"),
        ("3,c,x\n2,cut sh", "cut"),
    ],
)
def test_a_broken_row_takes_no_other_with_it(read, row, cause):
    documents, (problem,) = read(f"id,text,author\n1,a,x\n{row}", "a.csv")
    assert [document.id for document in documents] == ["1", "3"]
    assert cause in problem.message


def test_tab_separated_text_may_hold_stray_quotes(read):
    texts = ['"Roger is back', "plain", 'he is 6"', '"Yes" she said', '"open to the end']
    documents, problems = read(
        "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts)), "a.tsv"
    )
    assert ([document.text for document in documents], problems) == (texts, [])


@given(st.lists(st.lists(st.text('a,;" \n\r', min_size=1), min_size=2, max_size=3)), st.sampled_from(",;\t"))
def test_well_formed_rows_come_back_as_written(rows, delimiter):
    lines = iter(io.StringIO(table(rows, delimiter=delimiter), newline=""))
    assert [cells for _, cells in split_rows(lines, delimiter, 1)] == [r for r in rows if "".join(r).strip()]


def test_read_table_finds_the_header_and_numbers_the_rows(saved):
    path = saved('doc;;\n\nDoc;Start Offset\n"a\nb";1\n;\nc;2\n')
    found = list(read_table(path, lambda keys: "doc" in keys))
    assert found == [(3, ["doc", "start_offset"]), (4, ["a\nb", "1"]), (7, ["c", "2"])]


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_unknown_columns_are_listed_and_can_be_named(read, name):
    content = "id,kind,words\n1,post,hello\n2,comment,there\n"
    with pytest.raises(InputError, match=r"'id', 'kind', 'words'.*--text-column"):
        read(content, name)
    with pytest.raises(InputError, match="no column 'who' for --author-column"):
        read(content, name, text_column="words", author_column="who")
    for column in ("Words", "3"):
        assert read(content, name, text_column=column)[0] == [Document("1", "hello"), Document("2", "there")]


def test_a_table_with_no_header(read):
    content = "1\tpositive\tgo Roger\n2\tneutral\tJessica\n"
    with pytest.raises(InputError, match="--no-header"):
        read(content, "a.txt")
    documents, _ = read(content, "a.txt", header=False, id_column="1", text_column="3")
    assert documents == [Document("1", "go Roger"), Document("2", "Jessica")]


def test_plain_lines_are_not_mistaken_for_anything_else(read):
    lines = ["[VIDEO] Roger, at last", "text", "Great post, comment, share", '"quoted', "{smiles}"]
    documents, problems = read("\r\n\r\n".join(lines), "a.txt")
    assert ([document.text for document in documents], problems) == (lines, [])


@pytest.mark.parametrize(
    "content", ["hello there\nnice one, post\nthird\n", "1,post,hello\n2,comment,there\n"]
)
def test_a_post_with_a_known_word_is_no_header(read, content):
    with pytest.raises(InputError, match="--no-header"):
        read(content, "a.csv")


def test_joined_files_and_protected_ids(read):
    content = '\ufeffid,text\n="300000000000000008",a\n\ufeffid,text\n2,b\n'
    assert read(content, "a.csv") == ([Document("300000000000000008", "a"), Document("2", "b")], [])


def test_too_many_columns_are_refused(read):
    with pytest.raises(InputError, match="limit of 2,000"):
        read("text" + ",x" * 2_000, "a.csv")


def test_one_column_needs_no_quotes(read):
    assert [document.text for document in read("text\nyes, Roger\nno\n", "a.csv")[0]] == ["yes, Roger", "no"]


def test_day_and_month_are_told_apart_by_an_option_or_another_row(read):
    content = "date,time,text\n03/04/2011,12:30,a\n"
    with pytest.raises(InputError, match=r"a.csv:2: '03/04/2011 12:30'.*--date-order"):
        read(content, "a.csv")

    def first_time(content, **options):
        return format_time(read(content, "a.csv", **options)[0][0].time)

    assert first_time(content, date_order="mdy") == "2011-03-04T12:30:00Z"
    assert first_time(content + "01/01/2011,,b\n" * 100 + "25/04/2011,,c\n") == "2011-04-03T12:30:00Z"
    _, (problem,) = read(content + "25/04/2011,,b\n04/25/2011,,c\n", "a.csv")
    assert "does not fit" in problem.message


@pytest.mark.parametrize(
    "written",
    [
        "2011-07-25T15:00:00+02:00",
        "2011-07-25 13:00:00 UTC",
        "2011/07/25 13:00",
        "Mon Jul 25 13:00:00 +0000 2011",
        "Mon Jul 25 06:00:00 PDT 2011",
        "Mon, 25 Jul 2011 13:00:00 GMT",
        "25 July 2011 15:00 GMT+2",
        "25.07.2011 13:00",
        "7/25/11 1:00 PM",
        "20110725130000",
        "1311598800.0",
        "1311598800000",
        "40749.5416666667",
    ],
)
def test_times(written):
    assert format_time(parse_time(written)) == "2011-07-25T13:00:00Z"


@pytest.mark.parametrize(
    "written", ["13:00", "July 25", "2011", "2011-07-25 13:00 IST", "31/02/2011", "9" * 50]
)
def test_part_of_a_time_is_not_filled_in(written):
    with pytest.raises(InputError):
        parse_time(written)


def test_a_workbook_s_dates_and_numbers(read):
    rows = [HEADER, [17, datetime(2011, 7, 1, 12), "ann", 1984], [300000000000000008, None, None, "rounded"]]
    documents, (problem,) = read(workbook(posts=rows), "a.xlsx")
    assert documents == [Document("17", "1984", 1309521600, "ann")]
    assert (problem.line, "spreadsheet" in problem.message) == (3, True)


def test_a_post_that_a_spreadsheet_took_for_a_formula(read):
    documents, problems = read(workbook(posts=[["text"], ["a"], ["=) Roger"], ["b"], ["=1+1"]]), "a.xlsx")
    assert ([document.text for document in documents], problems) == (["a", "=) Roger", "b", "=1+1"], [])
    assert "formula" in read("id,text\n1,#NAME?\n", "a.csv")[1][0].message


def test_one_of_several_sheets_must_be_chosen(read):
    content = workbook(July=[["text"], ["a"]], August=[["text"], ["b"]])
    with pytest.raises(InputError, match=r"'July', 'August'.*--sheet"):
        read(content, "a.xlsx")
    assert read(content, "a.xlsx", sheet="August")[0][0].text == "b"
