"""The web page. It needs the optional extra `ui`."""
