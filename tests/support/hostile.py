"""Text that would act if a page, a spreadsheet or a terminal took it for more than text."""

MARKUP = (
    '<img src=x onerror="window.pwned=1"> 😀 is a face.\n'
    "</script><script>window.pwned=1</script>\n"
    '"); window.pwned=1; (" and \\ and \u2028 end nothing.\n'
    '<a href="javascript:window.pwned=1">宝可梦中心</a> &amp; <svg onload=window.pwned=1>'
)
