import csv
import io
import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from guard.core.case import Case
from guard.core.errors import GuardError
from guard.records.cases import read_case
from guard.records.cells import escape_cell
from guard.records.files import read_rows

RECORDS = [
    {"input": "大桥何时通车？", "actual_output": '1932, "or so"\n是的', "retrieval_context": ["a; b", "c"]},
    {"input": "Sum?", "actual_output": "42"},
]
LINES = "".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in RECORDS)
TABLE = 'input,actual_output,retrieval_context\n大桥何时通车？,"1932, ""or so""\n是的","[""a; b"", ""c""]"\nSum?,42,\n'

SHEET = [list(RECORDS[0]), [*list(RECORDS[0].values())[:2], '["a; b", "c"]'], ["Sum?", 42]]
COLUMNS = {name: [record.get(name) for record in RECORDS] for name in RECORDS[0]}


def workbook(**sheets):
    """A sheet named `Hidden` is hidden, and every fraction is shown as a percentage."""
    book, content = Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "Hidden" else "visible"
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row if isinstance(cell.value, float)):
            cell.number_format = "0.0%"
    book.save(content)
    return content.getvalue()


def damaged(book):
    start = book.index(name := b"xl/worksheets/sheet1.xml") + len(name)
    return book[:start] + b"\xff" * 8 + book[start + 8 :]


def cases(tmp_path, name, content):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [read_case(row).case for row in read_rows(path, ["input", "actual_output"])]


SAME = {
    "clean.jsonl": LINES,
    "windows.jsonl": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "lines.json": LINES,
    "no-suffix": LINES,
    "number.jsonl": LINES.replace('"42"', "42"),
    "camel.json": json.dumps(RECORDS, indent=2).replace("actual_output", "actualOutput"),
    "aliases.jsonl": LINES.replace('"input"', '"question"').replace("actual_output", "answer"),
    "columns.json": json.dumps(COLUMNS),
    "pandas.json": json.dumps({name: dict(enumerate(column)) for name, column in COLUMNS.items()}),
    "wrapped.json": json.dumps({"version": 2, "tags": [{"name": "a"}], "data": RECORDS}),
    "clean.xlsx": workbook(Cases=SHEET),
    "titled.xlsx": workbook(Cases=[["Release tests"], [], *([None, *row] for row in SHEET), [None]]),
    "sheets.xlsx": workbook(Key=[["input", "What was asked"]], A=SHEET[:2], Hidden=SHEET, B=SHEET[::2]),
    "clean.csv": TABLE,
    "excel.csv": "\ufeff" + TABLE.replace("\n", "\r\n") + ",,\r\n",
    "mac.csv": TABLE.replace("\n", "\r"),
    "titled.csv": "Input\nRelease tests,,\n\n" + TABLE.replace("input,actual_output", "Input , Actual Output"),
    "pandas.csv": TABLE.replace('""a; b"", ""c""', "'a; b', 'c'"),
    "numpy.csv": TABLE.replace('""a; b"", ""c""', "'a; b' 'c'"),
    "numpy-wrapped.csv": TABLE.replace('""a; b"", ""c""', '\'a; b\'\n ""c""'),
    "semicolons.csv": "sep=;\n" + TABLE.replace(", ", "~").replace(",", ";").replace("~", ", "),
    "tabs.tsv": TABLE.replace(", ", "~").replace(",", "\t").replace("~", ", "),
}


@pytest.mark.parametrize("name", SAME)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, name):
    assert cases(tmp_path, name, SAME[name]) == [Case(**record) for record in RECORDS]


REFUSED = {
    "gbk.csv": (TABLE.encode("gbk"), 'line 2 is not UTF-8 text.*"CSV UTF-8"'),
    "utf16.csv": (TABLE.encode("utf-16"), "line 1 is not UTF-8"),
    "utf16le.csv": ("input,actual_output".encode("utf-16-le"), "line 1 holds a NUL.* is not UTF-8"),
    "fenced.csv": (f"```csv\n{TABLE}```\n", "wrapped in a Markdown code block"),
    "book.xlsx": (b"PK", "not an Excel workbook"),
    "damaged.xlsx": (damaged(workbook(Cases=SHEET)), "or is damaged"),
    "book.xls": (b"", "save it as .xlsx"),
    "headless.xlsx": (workbook(Cases=[["Hi", "Hello"]]), "no header row"),
    "total.xlsx": (workbook(Cases=[*SHEET, ["Total", 42]]), "sheet Cases, row 4 looks like a row of totals"),
    "ragged.json": ('{"input": ["a", "b"], "actual_output": ["c"]}', "input has 2 items, but actual_output has 1"),
    "comma.csv": (TABLE + "Hi,Well, hello,there\n", "row 4 has 4 cells under 3 columns"),
    "quote.csv": (TABLE + 'Hi,"Hello\nBye,Bye\n', "row 4: a quote is unclosed"),
    "list.csv": (TABLE + 'Hi,Hello,"[""a"", ""b"\n', "row 4: retrieval_context is not valid JSON"),
    "elided.csv": (TABLE + "Hi,Hello,['a' 'b' ... 'y' 'z']\n", "row 4: retrieval_context is not valid JSON"),
    "apostrophe.csv": (TABLE + "Hi,Hello,['It''s open']\n", "row 4: retrieval_context is not valid JSON"),
    "twice.csv": ("input,Input\na,b\n", "input is given twice"),
    "headless.csv": ("Hi,Hello\n", "no header row"),
    "cut.jsonl": (LINES + '{"input": "Hi', "line 3: not valid JSON"),
    "text.jsonl": (LINES + '"Hi"', "line 3: each record must be a JSON object"),
    "type.json": ('[{"input": "a"}, {"input": "a", "context": 5}]', "item 2: context"),
    "deep.json": ("[" * 100_000, "nested too deeply"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_gets_a_message_with_the_place_and_the_cause(tmp_path, name):
    with pytest.raises(GuardError, match=REFUSED[name][1]):
        cases(tmp_path, name, REFUSED[name][0])


def test_a_workbooks_cells_are_read_as_they_were_typed(tmp_path):
    typed = [0.125, date(1932, 3, 19), True, 4111111111111111, "a_x000D_\nb"]
    read = cases(tmp_path, "a.xlsx", workbook(Cases=[SHEET[0], *(["?", value] for value in typed)]))
    assert [case.actual_output for case in read] == ["12.5%", "1932-03-19", "TRUE", "4111111111111111", "a\nb"]


def test_a_sheet_that_is_not_read_is_named(tmp_path):
    (path := tmp_path / "a.xlsx").write_bytes(SAME["sheets.xlsx"])
    (note,) = read_rows(path, ["input", "actual_output"])[0].notes
    assert note.endswith(": Key.")


def test_what_python_writes_beyond_strict_json_is_read(tmp_path):
    record = {"input": "a", "actual_output": "cut \ud83d", "expected_output": float("nan"), "samples": [42, "42"]}
    expected = Case(input="a", actual_output="cut \ufffd", samples=["42", "42"])
    assert cases(tmp_path, "a.jsonl", json.dumps(record)) == [expected]


def test_an_array_of_messages_or_tools_is_read_as_numpy_writes_it(tmp_path):
    turns = [{"role": "system", "content": "Say 'a' 'b'."}, {"role": "user", "content": "Hi"}]
    cell = f"[{turns[0]}\n {turns[1]}]".replace('"', '""')
    (case,) = cases(tmp_path, "a.csv", f"input,expected_tools\n\"{cell}\",['search' 'book']\n")
    assert (case.input, [tool.name for tool in case.expected_tools]) == (turns, ["search", "book"])


def test_a_line_break_typed_inside_a_listed_passage_is_kept(tmp_path):
    (case,) = cases(tmp_path, "a.csv", 'input,context\nHi,"[""a\nb"", ""c\td""]"\n')
    assert case.context == ["a\nb", "c\td"]


def test_cells_that_only_look_like_lists_stay_text(tmp_path):
    (case,) = cases(tmp_path, "a.csv", 'input,actual_output,context,expected_tools\n"[""x""]",[],[1] Opened.,"a, b"\n')
    assert (case.input, case.actual_output, case.context) == ('["x"]', "[]", ["[1] Opened."])
    assert [tool.name for tool in case.expected_tools] == ["a", "b"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("'=+-@\t\n\",a ", max_size=6))
def test_an_escaped_cell_is_no_formula_and_reads_back_whole(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "escaped.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["input", "note"], ["x", escape_cell(text)]])
    assert not escape_cell(text).startswith(tuple("=+-@\t\n"))
    assert read_rows(path, ["input"])[0].values["note"] == text
