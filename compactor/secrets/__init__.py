"""Mask keys, tokens and passwords."""

from compactor.secrets.masking import Secrets, mask_secrets
from compactor.secrets.values import MASK

__all__ = ["MASK", "Secrets", "mask_secrets"]
