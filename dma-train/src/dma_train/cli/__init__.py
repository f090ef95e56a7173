"""The commands. They import torch only once their options are known to be sound."""
