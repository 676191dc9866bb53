"""The readers' advice, which names the command's options, in the words of the pages that take files."""

import re

COLUMN_MENUS = {
    "text": "Text",
    "id": "Id",
    "time": "Time",
    "author": "Author",
    "lang": "Language",
    "reply_to": "Reply to",
    "retweet_of": "Retweet of",
    "thread": "Thread",
    "title": "Title",
    "zone": "Time zone",
}
_MENUS = {"format": "Format", "encoding": "Encoding", "date-order": "03/04 is", "sheet": "Sheet"} | {
    f"{field.replace('_', '-')}-column": label for field, label in COLUMN_MENUS.items()
}
_FLAGS = {
    "no-header": "First row: A post",
    "verbatim": "Markup and quoted ids: Leave as written",
    "keep-both": "If ids are taken: Keep both",
    "replace": "If ids are taken: Replace",
}
_VALUES = {
    "''": "None",
    "dmy": "3 April",
    "mdy": "March 4",
    "text": "Plain lines",
    "latin-1": "Latin-1",
    "windows-1252": "Windows-1252",
}
_OPTION = re.compile(rf"--({'|'.join(_FLAGS)})|--({'|'.join(_MENUS)})(?: ({'|'.join(_VALUES)}|'[^']+'))?")


def in_response_form_words(message: str) -> str:
    """Those forms have a field in which the encoding is typed. The rest of their advice names settings."""
    return message.replace("with --encoding", "under “Encoding”").replace("--encoding ", "")


def in_page_words(message: str) -> str:
    def worded(found: re.Match[str]) -> str:
        flag, menu, value = found.groups()
        if flag:
            return f"“{_FLAGS[flag]}”"
        if value:
            return "“{}: {}”".format(_MENUS[menu], _VALUES.get(value, value.strip("'")))
        return f"the “{_MENUS[menu]}” menu"

    return _OPTION.sub(worded, message)
