"""Settings of the site. CONTRIBUTING.md says how to build it."""

project = html_title = "ddmlab"
extensions = ["myst_parser", "sphinx_copybutton", "sphinx_external_toc"]

# The source is the whole repository, so that a link reads the same there as on the site.
include_patterns = ["*.md", "docs/**.md"]
exclude_patterns = [".*", "build", "results"]  # which need not be searched
external_toc_path = "docs/contents.yaml"
myst_heading_anchors = 3

html_theme = "furo"
html_show_copyright = html_show_sphinx = html_copy_source = html_use_index = False
html_static_path = ["site.css"]
html_css_files = ["site.css"]
copybutton_exclude = ".gp, .go"  # a command's prompt and its output
