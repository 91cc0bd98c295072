"""The font that covers Chinese, Japanese and Korean, so that no system font is needed."""

from importlib.resources import files

CJK_FONT = str(files("noto_cjk_sans_otc") / "NotoSansCJK-Regular.ttc")
