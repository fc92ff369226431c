"""What secrets are called, and the words that tie a name to its value, in each language that has cues."""

import re

from compactor.patterns import lazy_pattern

PASSWORDS = (
    *("password", "passwords", "passwd", "passphrase", "passcode", "pin code"),
    *("contraseña", "contrasena", "senha", "palavra-passe", "mot de passe", "passwort", "kennwort"),
    *("пароль", "пароля", "паролем", "密码", "密碼", "口令", "パスワード", "パスフレーズ", "暗証番号"),
)
ABBREVIATIONS = ("pwd", "pw", "psw", "pswd", "psk", "mdp")
# These have other meanings too, so they need a longer name around them or a stranger value.
SHORT_PASSWORDS = (*ABBREVIATIONS, "pass", "secret", "clave", "credentials", "creds")
# Their values are made by a machine, and long.
KEYS = (
    *("key", "token", "chave", "clé", "jeton", "schlüssel", "ключ", "токен"),
    *("密钥", "秘钥", "令牌", "キー", "トークン"),
)

# What starts a longer word that only ends like a password's name.
NO_PASSWORD = lazy_pattern(r"(?i:by|com|sur|tres|encom|over|under|multi|render|old|en|con|auto)\Z")
# What makes a key a secret one, unlike a cache's or a table's.
SECRET_KEY = lazy_pattern(
    r"(?i:api|access|secret|private|account|encrypt(?:ion)?|signing|master|licen[cs]e|app|auth|client|subscription)"
    r"[_.-]?\Z"
)
# What makes a name one for something about the secret, as in `password_file`.
NO_SECRET = lazy_pattern(
    r"(?i:id|name|file|path|dir|ur[il]|hash|type|len(?:gth)?|count|field|label|policy|regex|pattern|prefix|at|ref|arn)s?\Z"
)

_SPACED_LINKS = (
    "is|are|was|be|to|as"
    "|es|era|será|sería|a|por"
    "|é|foi|para"
    "|est|était|sera|en|par"
    "|ist|war|lautet|heißt|auf|zu"
    "|это|был|будет|теперь|на"
    "|-|–|—|->|→"
)
LINKS = rf"(?<= )(?:{_SPACED_LINKS})(?=[ :])|'s(?= )|:(?= )|[：是为為成はがを]"
FILLERS = "now|still|just|ahora|agora|maintenant|désormais|jetzt|nun|теперь"
# As in "use … as the password".
BACKWARD_LINKS = r"(?<= )(?:is|as|es|é|como|est|comme|ist|als|как|в качестве) |是|作为|を|が"
PROSE = lazy_pattern(
    r"\b(?:the|an?|of|to|for|i[fnst]|on|or|and|be|not?|with|from|as|at|by|that|this|must|same"
    r"|el|la|de|del|que|para|por|do|da|le|les|du|pour|der|die|das|für|mit|не|от|для|на|из)\b",
    re.IGNORECASE,
)
