"""Passwords as people write them, and text that only looks like one. All values are made up."""

import json

import pytest
from support import assistant, long_chat, run, user

from compactor.secrets import Secrets, mask_secrets

# The secret stands between ⟦ and ⟧.
SECRETS = """\
DB_PASS=⟦Gr4vel9pit⟧
export SMTP_PW=⟦otter⟧ && make mail
PGPASSWORD=⟦postgres⟧ psql -h db -U app
DBPASS=⟦kettle77⟧
$pass = "⟦kettle⟧";
PW: ⟦Sommer2024!⟧
password=⟦ana.lima99⟧
password=⟦p@ss.word⟧
PASSWORD=⟦Abc(12)it's9⟧
API_KEY=⟦abcdefghijklmnopqr⟧
senha: ⟦123mudar⟧
密码⟦483920⟧
Das Kennwort für den Server ist "⟦Sonne⟧".
DB_PASSWORD_PROD=⟦Gr4vel9pit⟧
JWT_SECRET=⟦supersecretvalue⟧
SIGNING_KEY=⟦fern4Walrus8Copper⟧
MAPS_KEY=⟦9f8e7d6c5b4a39281706f5e4d3c2b1a0⟧
Server=db;Uid=sa;Pwd=⟦Gr4vel9pit⟧;Encrypt=yes
Server=db;Password=⟦blue kettle song⟧;User Id=sa
Server=db;Password=⟦Gr4;vel9⟧;User Id=sa
password      = "⟦Gr4vel9pit⟧"
password\t:= `⟦Gr4vel9pit⟧`
'password'   => '⟦kettle⟧',
password: str = "⟦kettle⟧"
os.environ["DB_PASSWORD"] = "⟦kettle⟧"
{"user": "app", "password": "⟦blue kettle 4 song⟧"}
{\\"password\\": \\"⟦Gr4vel9pit⟧\\"}
password = "⟦a\\"b(9$x⟧"
password = "⟦$tr0ngOne⟧"
password=⟦Gr4&vel!9⟧ works
login?password=⟦Gr4vel9pit⟧&next=home
  password: ⟦swordfish⟧
  password: ⟦blue kettle song⟧
WIFI_PASSWORD=⟦blue kettle song⟧
POSTGRES_PASSWORD: ⟦example⟧
- name: DB_PASSWORD⏎  value: "⟦kettle⟧"
<password>⟦kettle⟧</password>
**Password:** ⟦Gr4vel9pit⟧
Password:⏎⟦Gr4vel9pit⟧
| password | ⟦Gr4vel9pit⟧ |
user: ana, pass: ⟦Gr4vel9pit⟧
define('DB_PASSWORD', '⟦Gr4vel9pit⟧');
login.setPassword("⟦Gr4vel9pit⟧")
tool --password ⟦kettle⟧ --verbose
CREATE USER app WITH PASSWORD '⟦kettle⟧';
CREATE USER app IDENTIFIED BY '⟦blue kettle⟧';
sshpass -p '⟦blue kettle⟧' ssh -p 2222 box
docker login -u ana -p ⟦kettle77⟧ registry.example
redis-cli -h cache -a ⟦kettle77⟧ ping
mysql -uroot -p'⟦Gr4 vel⟧' shop
curl -s -u "ana:⟦blue kettle⟧" https://shop.example
amqp://app:⟦Gr@v/el#9:x⟧@queue.example:5672/jobs
redis://:⟦kettle⟧@cache.example
smtp://ana@shop.example:⟦Gr4vel9pit⟧@mail.example
app:⟦kettle77⟧@tcp(db:3306)/shop
The password for the staging box is ⟦kettle77⟧, so keep it.
I changed the wifi password to ⟦Gr4vel9pit!⟧
My password is now "⟦swordfish⟧".
The passphrase is ⟦blue kettle morning song⟧.
The passcode is ⟦4821⟧.
Use ⟦Gr4vel9pit⟧ as the admin password.
The API key for the shop is ⟦Zx81LmQw7Rt5Yu3Io9Pa⟧.
La contraseña del servidor es ⟦kettle77⟧.
Mi clave es ⟦Gr4vel9pit⟧.
A senha do banco é ⟦kettle77⟧, não esqueça.
Le mot de passe du serveur est « ⟦kettle77⟧ ».
Mot de passe : ⟦kettle77⟧
Das Datenbankpasswort lautet ⟦kettle77⟧.
Пароль от сервера — ⟦kettle77⟧.
Войди с паролем ⟦kettle77⟧.
服务器的密码是⟦kettle77⟧，别忘了。
把密码改成⟦kettle77⟧吧
パスワードは⟦kettle77⟧です。
パスワードを「⟦swordfish⟧」に変更しました。""".splitlines()

NO_SECRETS = """\
password = os.environ["DB_PASSWORD"]
password = getpass("Password: ") or input("Again: ")
connect(user=user, password=typed)
password: z.string().min(8),
  password: string
    password: The login of the user
"password": "Enter your password"
fields = ["password", "email"]
DB_PASS=${DB_PASS} DB_PASSWORD=<yours> SMTP_PASS=$SMTP_PASS API_KEY=sk-...
PASSWORD_MIN_LENGTH=12 password_file=/run/secrets/db1
PWD=/home/ana/shop2
--- PASS: TestS3Upload (0.01s)
pass=120 fail=0
fetch(url, {credentials: "include"})
The password field is "hidden".
bypass=proxy01 and compass=north22
The first pass is 2048 tokens.
The password is wrong, and the password is stored in vault2.yaml.
The password hash is SHA-256, and the password encoding is base64.
Das Passwort ist abgelaufen. 密码是必填项。
cache_key=user_12345_profile max_tokens=100000 token_id=a1b2c3d4e5f6a7b8c9
postgres://app:${DB_PASS}@db/shop and postgres://user:password@host/db
http://localhost:5173/@vite/client and https://shop.example:8443/?to=ana@shop.example
docker run -u 1000:1000 -p3306:3306 mysql""".splitlines()


@pytest.mark.parametrize("marked", SECRETS)
def test_a_secret_is_masked_to_its_end_and_no_further(marked):
    before, secret, after = marked.replace("⏎", "\n").replace("⟧", "⟦").split("⟦")
    masked = f"{before}[secret]{after}"
    assert mask_secrets(before + secret + after) == (masked, 1)
    assert mask_secrets(masked) == (masked, 0)


@pytest.mark.parametrize("text", NO_SECRETS)
def test_code_and_talk_about_secrets_stay(text):
    assert mask_secrets(text) == (text, 0)


def test_a_secret_is_masked_wherever_it_stands_bare():
    texts = ["I typed Gr4vel9pit twice.", "DB_PASS=Gr4vel9pit", "ftp://ana:k%40ttle77@box", "pwd=admin1"]
    secrets = Secrets(iter(texts))
    assert secrets.count == 3
    assert secrets.mask(texts[0]) == ("I typed [secret] twice.", 1)
    assert secrets.mask(texts[1]) == ("DB_PASS=[secret]", 1)
    assert secrets.mask("试试k@ttle77吧, admin1 or admin10") == ("试试[secret]吧, [secret] or admin10", 2)


def test_a_password_that_is_a_word_leaves_that_word_alone():
    texts = ["POSTGRES_PASSWORD=postgres", "DB_PASS=test", "Restart postgres and test it. The password is postgres."]
    assert Secrets(texts).mask(texts[2]) == ("Restart postgres and test it. The password is [secret].", 1)


def test_the_command_keeps_the_rule_and_masks_its_password():
    rules = ["Always use DB_PASS=Gr4vel9pit for the ledger.", "Nunca digas que la contraseña es kettle77."]
    chat = json.dumps([user(rules[0]), assistant("OK."), user(rules[1]), assistant("OK."), *long_chat()])
    result = run("-", stdin=chat)
    assert "Always use DB_PASS=[secret] for the ledger." in result.out
    assert "Gr4vel9pit" not in result.out and "kettle77" not in result.out
    assert "2 secrets, except in the open request and --pin text" in result.err
