"""Cut a surface into charts, and parameterise them."""
