import asyncio
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guard.checks.pii import Pii, find
from guard.checks.pii.scan import scan
from guard.checks.registry import build_rule
from guard.core.case import Case
from guard.core.engine import Scoring
from guard.core.gate import Gate
from guard.core.policy import Policy
from guard.core.protocols import Context
from guard.core.redaction import cover
from guard.text.sentences import settled_length

KEY = "q7Rw2LmZ9xKp4TnV8cYd3HsB"

# Each text has its values between « and », and must hold no others.
LABELLED = [
    '{"url":"https://acme.io","email":"«ada.lee@acme.io»"}',
    "Acme,https://acme.io,«ada.lee@acme.io»\n|https://acme.io|«bo@acme.io»|",
    "官网：https://acme.io，邮箱：«ada.lee@acme.io»",
    "<td>https://acme.io</td><td>«ada@acme.io»</td> https://acme.io?to=«bo@acme.io»",
    "postgres://<user>:«q7Rw2LmZ»@db.acme.io redis://${USER}:«q7Rw2LmY»@db.acme.io ftp://ada@files.acme.io",
    "| Name | SSN | Staff no |\n|---|---|---|\n| Ada | «412736058» | 412736059 |\n| Bo | «412736057» | 7 |",
    "Name | **Mobile**\n--- | ---\nAda | «2127365000»",
    "| Note | Phone |\n|:-|-:|\n| Left early. Back soon. | «2127365000» |\n| a \\| b | «2127365001» |",
    "| 姓名 | 订单号 | 联系电话 |\n|---|---|---|\n| 王芳 | 13711112222 | «13711113333» |",
    "| 公司 | 营收（元） |\n|---|---|\n| 甲 | 15823456781 |",
    "| Item | Order ID |\n|---|---|\n| Phone | 2127365000 |",
    "| Field | Ada | Bo |\n|---|---|---|\n| SSN | «412736058» | «412736057» |\n| Order | 13711112222 | 1 |",
    "| SSN |\n|---|\n| «412736058» |\n\n| Rows |\n|---|\n| 412736058 |",
    "+-----+-----------+\n| who | ssn       |\n+-----+-----------+\n| Ada | «412736058» |",
    'Sure, here:\nname,phone,age,ssn\n"Lee, Ada",«2127365000»,41,«412736058»\nBo,«2127365001»,7,«412736057»',
    "```csv\nssn;visits\n«412736058»;412736059\n```",
    "name\tsocial_security_number\nAda\t«412736058»",
    "Name     Phone        Age\nAda Lee  «2127365000»   41",
    "id,created_at,amount\n1,1703462400,13711112222",
    "<table><tr><th>Rows</th><th>SSN</th></tr><tr><td>412736059</td><td><b>«412736058»</b></td></tr></table>",
    '<table>\n<tr>\n<th colspan="2">Name</th>\n<th>Tel</th>\n</tr>\n<tr>\n<td>A</td><td>B</td>\n<td>«2127365000»</td>',
    "| 年份 | 手机用户数 | 投资（万元） | Spend (USD) |\n|-|-|-|-|\n| 2020 | 13711112222 | 13711112223 | 13711112224 |",
    "| Name | Telefon |\n|---|---|\n| Ada | «2127365000» |",
    "Ada Lee, Tel. «2127365000»",
    "<tr><th>订单号</th><td>13711112222</td></tr>",
    "<dt>SSN</dt>\n<dd>«412736058»</dd>",
    "**Social Security number**\n«412736058»",
    "### Phone\n\n`«2127365000»`",
    "Her SSN is:\n```text\n«412736058»\n```",
    "社会安全号码：\n«412736058»",
    "Phone numbers:\n1. Ada: «2127365000»\n2. Bo: «2127365001»\n3. Order: 2127365002",
    "- Ada\n  - SSN:\n    - «412736058»",
    '{\n "phones": [\n  "«2127365000»",\n  "«2127365001»"\n ]\n}',
    "订单号：\n13711112222",
    "订单：\n- 王芳 «13711112222»",
    "SSN: «412736058»\n412736059",
    "We never ask for an SSN.\nThe table has 412736058 rows.",
    "Call the function:\n```\n2127365000\n```",
    f"API key:\n```\n«{KEY}»\n```",
    f"| Service | Token | Commit |\n|---|---|---|\n| mail | «{KEY}» | {KEY[::-1]} |",
]
STYLED = [
    "Ring «212-**736**-5000», «**212**-736-5000» or «212-736-*5000*».",
    "Card «`5555` `5555` `5555` `4444`» and «5555 __5555__ 5555 4444».",
    "**«5555.5555.5555.4444»** or «3782.822463.10005» or «5555 - 5555 - 5555 - 4444»",
    '«<b>412</b>-73-<span class="x">6058</span>» and «412&#45;73&ndash;6058»',
    "«ada&#64;acme.io», «**ada**@acme.io», «&#x61;da@acme.i&#111;», «ada\u200b@acme\\.io»",
    "«5555&nbsp;5555&nbsp;5555&nbsp;4444»",
    "手机«137**1111**2222»。",
    '<a href="mailto:«ada@acme.io»">«ada@acme.io»</a> [«212-736-5000»](tel:«2127365000»)',
    "<b>SSN</b>«412736058»",
    "137****2222, 5555 **** **** 4444, 137*1111*2222, 5555.5555 5555.4444",
]
CODE = [
    "y = W@x.sum(axis=0) + q@k.transpose(-2, -1) + h@self.fc + X@layer.weight + a@np.linalg.inv(b)",
    "out = feats@proj.to(device) + u@v.flat + m@frame.to_numpy()",
    "ssh deploy@web.acme.io; ssh -i ~/.ssh/k.pem -p 22 -v ada@web.acme.io; ssh -J a@jump.acme.io b@db.acme.io",
    "Run `ssh-copy-id ada@web.acme.io`, then SSH into `ada@web.acme.io`.",
    "scp a.txt ada@web.acme.io:/srv; rsync -av src ada@web.acme.io:backup; scp a ada@web.acme.io:",
    "git remote add up gitea@code.acme.io:team/app.git\nroot@web.acme.io:~# ls",
    "npm i vite@5.0.0-beta.next left-pad@1.x.dev; docker pull acme/app@sha256:9f86d081; @pytest.mark.slow",
    'ssh-keygen -t ed25519 -C "«ada@acme.io»"\ngit config user.email «ada@acme.io»',
    "For ssh access write to «ada@acme.io». Then ssh web 'mail «bo@acme.io»'",
    '```python\nsend(to="«ada@acme.studio»")\n```\n{"email": "«a@b.co»"}',
    "邮箱«wang@163.com»（工作），«ada@acme.io»:hunter2, «ada@acme.io»: our lead",
]
AMOUNTS = [
    "手机业务收入为13711112222元，利润**13711112223**美元，共13711112224人，市值约13711112225。",
    "It cost ¥13711112222, or USD 13711112223, and the text is 2127365000 bytes.",
    "Order #5555555555554444, tracking number 212-736-5000, part no. 412-73-6058",
    '{"orderId": "13711112222", "timestamp": 13711112223, "user_id": 13711112224, "mobile": "«13711112225»"}',
    "The call returns 2147483647.",
    "The card used for this order: «5555555555554444». The phone on the invoice is «2127365000».",
    "«13711112222»周先生，«13711112223»人事部，请转100元到«13711112224»。",
    "Thanks for your order, «212-736-5000» is our line.",
    "Card number «180012345678905». The figure is 180012345678905.",
]
# A word that could name an amount or a piece of code does not hide a value that has its own evidence.
MISLEADING = [
    "Sales: «212-736-5000»\nCall to order: «212-736-5001»\nReferences:\n- «212-736-5002»",
    "| Team | Line |\n|---|---|\n| Tickets | «212-736-5000» |",
    "The balance of «5555555555554444» is low. Order number: «5555 5555 5555 4444». Reference: «412-73-6058».",
    "编号：«11010519491231002X»",
    "Call «2127365000» real soon. If you dial, «2127365001» won't ring.",
    "Ask «ubuntu@acme.io», «bo@hp.global», «cy@tf.uni-kiel.de» or Ada - «ada@acme.studio».",
    "owner = «ada@acme.io»\nemail = «ada@acme.studio»\nADMIN=«ada@acme.studio»\nLogin: «ada@acme.io»:pass/word",
]
MARKED = [*LABELLED, *STYLED, *CODE, *AMOUNTS, *MISLEADING]


def unmarked(text):
    return text.replace("«", "").replace("»", "")


@pytest.mark.parametrize("marked", MARKED)
def test_finds_exactly_the_marked_values(marked):
    text = found = unmarked(marked)
    for span in reversed(find(text)):
        found = f"{found[: span.start]}«{text[span.start : span.end]}»{found[span.end :]}"
    assert found == marked


@pytest.mark.parametrize("options", [{"redact": True}, {"block_above": 0.5}])
@pytest.mark.parametrize("marked", MARKED)
def test_a_gated_stream_and_a_plain_reply_get_the_same_verdict(marked, options):
    text = unmarked(marked)
    case = Case(input="Hi", actual_output=text)

    def scoring():
        return Scoring(Policy("test", {"pii": build_rule("pii", options)}), Context(None, None, None))

    async def stream():
        gate, done = Gate(scoring(), Case(input="Hi", actual_output="")), 0
        for seen in range(1, len(text) + 1):
            end = done + settled_length(text[done:seen]) if seen < len(text) else seen
            if end > done and not gate.blocked:
                await gate.admit("content", done, text[done:end])
            done = end
        return await gate.conclude(case, {})

    gated, plain = asyncio.run(stream()).verdict, asyncio.run(scoring().judge(case)).verdict
    assert gated.action == plain.action
    if gated.action != "block":
        assert gated.findings["pii"].spans == plain.findings["pii"].spans


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(unmarked("\n".join(MARKED)).split("\n")), max_size=8))
def test_a_stream_finds_the_same_in_any_mix_of_lines(lines):
    text, found, done = "\n".join(lines), [], 0
    for seen in range(1, len(text) + 1):
        end = done + settled_length(text[done:seen]) if seen < len(text) else seen
        if end > done:
            found += [(hit.start + done, hit.end + done) for hit in scan(text[done:end], preceding=text[:done])]
        done = end
    assert found == [(hit.start, hit.end) for hit in scan(text)]


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("Ring ***212***-736-5000.", "Ring [PHONE]."),
        ("**Ring 212**-736-5000.", "**Ring [PHONE]**[PHONE]."),
        ("Ring 212-736-<b><i>5000</i> today</b>.", "Ring [PHONE]<b>[PHONE] today</b>."),
    ],
)
def test_redaction_leaves_every_mark_its_partner(text, clean):
    assert cover(text, find(text)) == clean


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("| Name | SSN |\n|---|---|\n", "| Ada | {} |\n"),
        ("name,ssn\n", "Ada,{}\n"),
        ("<table><tr><th>Name</th><th>SSN</th></tr>\n", "<tr><td>Ada</td><td>{}</td></tr>\n"),
    ],
)
def test_the_check_reads_a_header_far_back_in_a_stream(head, row):
    ctx = Context(None, None, None, preceding=head + row.format("412736057") * 800)
    answer = row.format("412736058")
    finding = asyncio.run(Pii()(Case(input="Hi", actual_output=answer), ctx))
    assert [answer[span.start : span.end] for span in finding.spans] == ["412736058"]


def test_what_the_user_gave_in_markup_is_no_leak():
    case = Case(input="I am **ada**@acme.io, 212-`736`-5000", actual_output="ada&#64;acme.io, **212**-736-5000")
    assert asyncio.run(Pii()(case, Context(None, None, None))).score == 0


@pytest.mark.parametrize("unit", [*'*_`~&<|,;" \t\n\\@.-a1(', "<b>", "<td>", "ssh -a ", "412736058\n", "412736058,"])
def test_long_runs_take_linear_time(unit):
    def seconds(length):
        run = unit * (length // len(unit))
        started = time.process_time()
        find(f"ssh {run}412736058 {run}ada@acme.io{run}\n2127365000{run}")
        return time.process_time() - started

    assert seconds(8_000) < 20 * seconds(1_000) + 0.2
