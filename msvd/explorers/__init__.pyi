from .cloud import CloudExplorer as CloudExplorer
from .cloud import explore as explore
from .frame import Explorer as Explorer
from .noise import random_matrix_lab as random_matrix_lab
from .shapes import curvature_lab as curvature_lab
from .shapes import sphere_lab as sphere_lab
