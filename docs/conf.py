"""Builds the manual and the lessons as a site, with `make docs`. The pages stay plain Markdown."""

import sys
from pathlib import Path

import ldp_envs

sys.path.insert(0, str(Path(__file__).parent))

project, release = "ldp-envs", ldp_envs.__version__
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
extensions += ["arguments", "course", "formulas", "navigation", "reference"]  # files in this folder

exclude_patterns = ["lessons/notebooks"]  # downloads, and not pages
html_theme, html_title, html_show_copyright = "furo", f"ldp-envs {release}", False
html_static_path, html_css_files, html_copy_source = ["_static"], ["site.css"], False
html_math_renderer = "mathml"
myst_enable_extensions, myst_heading_anchors, smartquotes = ["dollarmath"], 3, False

nb_execution_mode = "off"  # course.py executes each lesson, once for the site and the tests
nb_output_stderr = "remove"
nb_code_prompt_show, nb_code_prompt_hide = "Show the code", "Hide the code"
nb_render_image_options = {"alt": "A picture drawn by the lesson. The text around it explains it."}

default_role = "code"  # docstrings put code in single backticks, as Markdown does
autodoc_mock_imports = ["stable_baselines3", "torch"]
autodoc_member_order, autodoc_inherit_docstrings = "bysource", False
napoleon_use_ivar, add_module_names, toc_object_entries_show_parents = True, False, "hide"
