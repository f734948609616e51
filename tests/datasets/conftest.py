import openpyxl
import pytest


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file and return its path."""

    def save(content, encoding="utf-8"):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def save_workbook(tmp_path):
    """Write one sheet for each keyword and return the workbook's path."""

    def save_workbook(**sheets):
        book = openpyxl.Workbook(write_only=True)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "table.xlsx")
        return tmp_path / "table.xlsx"

    return save_workbook
