import pytest

from harness.common.paths import without_folders


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("/home/ann/models/q.gguf", "…/q.gguf"),
        ('File "/Users/Ann Lee/x/agent.py", line 3', 'File "…/agent.py", line 3'),
        (r"C:\Users\Ann Lee\m\q.gguf", "…/q.gguf"),
        (r"'C:\\Users\\ann\\q.py'", "'…/q.py'"),
        ("in /home/ann and elsewhere", "in ~ and elsewhere"),
        ("file:///home/ann/b.txt", "file://…/b.txt"),
        ("path=/srv/models/q", "path=…/q"),
        ("~/models/q", "…/q"),
    ],
)
def test_an_absolute_path_keeps_only_its_last_name(text, kept):
    assert without_folders(text) == kept


@pytest.mark.parametrize(
    "text", ["https://a.b/c/d/e", "up/down/left", "moonshotai/kimi-k3", "a / b / c", "/v1"]
)
def test_other_slashes_stay(text):
    assert without_folders(text) == text
