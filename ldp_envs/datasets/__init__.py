"""Bundled data and the one reader of users' tables. pandas loads when a table is first read."""

from ldp_envs.datasets._bundled import BUNDLED
from ldp_envs.datasets._labelled import LabelledTable, load_labelled
from ldp_envs.datasets._read import read_table
from ldp_envs.datasets._table import Column, Table

__all__ = ["BUNDLED", "Column", "LabelledTable", "Table", "load_labelled", "read_table"]
