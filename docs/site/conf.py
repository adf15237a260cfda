"""The site's settings. Its sources are the repository's own pages, where they lie."""

import sys
from pathlib import Path

from numpydoc.xref import DEFAULT_LINKS

import msvd

sys.path.append(str(Path(__file__).parent))

project = "msvd"
author = copyright = "The msvd developers"
version = release = msvd.__version__

extensions = [
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.mathjax",
    "sphinx-mathjax-offline",  # the MathJax that JupyterLab uses, served with the pages
    "sphinx_copybutton",
    "myst_nb",
    "numpydoc",
    "site_pages",
    "site_reference",
]

root_doc = "README"
include_patterns = [
    "README.md",
    "CHANGELOG.md",
    "docs/*.md",
    "docs/reference/*.rst",
    "notebooks/README.md",
    "notebooks/[0-9]*.ipynb",
]
exclude_patterns = [".*", "build"]

# Markdown is read as a repository's web view reads it, with the same anchors.
myst_enable_extensions = ["amsmath", "dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 4
smartquotes = False  # or an option such as --json would begin with a dash

nb_execution_mode = "off"  # the tests rerun every notebook and compare the stored outputs
nb_render_markdown_format = "myst"
nb_merge_streams = True

default_role = "py:obj"
autodoc_typehints = "none"  # the docstrings give the types, in words
autodoc_member_order = "bysource"
autosummary_generate = False
numpydoc_show_class_members = False
numpydoc_xref_param_type = True
numpydoc_xref_ignore = {"of", "or", "optional", "default", "shape"}
numpydoc_xref_aliases = {
    name: name for name in DEFAULT_LINKS
}  # those lead to other projects' sites
toc_object_entries_show_parents = "hide"
maximum_signature_line_length = 90

html_theme = "furo"
html_title = f"msvd {version}"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_sourcelink_suffix = ""
html_theme_options = {"top_of_page_buttons": ["view"]}
copybutton_exclude = ".linenos, .gp, .go"  # copy an example without its prompts and results
