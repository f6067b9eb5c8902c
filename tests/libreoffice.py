"""Typing into a workbook with LibreOffice Calc, through a macro in a throwaway profile."""

import os
import shutil
import subprocess
from html import escape

import pytest

_FILTERS = {".xlsx": "Calc MS Excel 2007 XML", ".csv": "Text - txt - csv (StarCalc)"}
_MACRO = """
Function Named(name, value)
    Dim argument As New com.sun.star.beans.PropertyValue
    argument.Name = name : argument.Value = value
    Named = argument
End Function

Sub TypeInto(book, cell, text)
    frame = book.CurrentController.Frame
    dispatcher = createUnoService("com.sun.star.frame.DispatchHelper")
    dispatcher.executeDispatch(frame, ".uno:GoToCell", "", 0, Array(Named("ToPoint", cell)))
    dispatcher.executeDispatch(frame, ".uno:EnterString", "", 0, Array(Named("StringName", text)))
End Sub

Sub Main
    book = StarDesktop.loadComponentFromURL("{workbook}", "_blank", 0, Array())
    {steps}
    book.close(True)
End Sub
"""
_MODULE = '<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1">{}</script:module>'


def fill_in(workbook, cells, copies):
    """Open the workbook, type each text into its cell, and save it as each of the copies, XLSX or CSV."""
    if not (program := shutil.which("soffice")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LibreOffice is not installed.")
    profile = workbook.with_name("libreoffice")
    command = [program, f"-env:UserInstallation={profile.as_uri()}", "--headless", "--norestore"]
    subprocess.run([*command, "--terminate_after_init"], check=True, timeout=240)
    steps = [f'TypeInto(book, "{cell}", "{text}")' for cell, text in cells.items()]
    for copy in copies:
        # For CSV: commas, double quotes and UTF-8.
        options = f'Named("FilterName", "{_FILTERS[copy.suffix]}"), Named("FilterOptions", "44,34,76")'
        steps.append(f'book.storeToURL("{copy.as_uri()}", Array({options}))')
    macro = _MACRO.format(workbook=workbook.as_uri(), steps="\n".join(steps))
    (profile / "user/basic/Standard/Module1.xba").write_text(_MODULE.format(escape(macro)), encoding="utf-8")
    subprocess.run([*command, "macro:///Standard.Module1.Main"], check=True, timeout=240)
