"""Invented support tickets in Chinese, English and both, with values at about the density of real ones."""

import random
import string
from collections.abc import Callable

from stdnum import luhn
from stdnum.cn import ric

_WITH_VALUES = (
    "客户{zh_name}来电反映订单{order}至今未发货，请尽快回电{phone}。",
    "收货人{zh_name}，电话{phone}，地址：{zh_address}。",
    "麻烦把电子发票发到{email}，抬头不变，金额{amount}元。",
    "退款{amount}元请退到卡号{card}，开户人{zh_name}。",
    "实名认证一直不通过，身份证号{id_card}，绑定手机{phone}。",
    "我搬家了，订单{order}请改寄{zh_address}，工作日白天有人。",
    "Hi, this is {en_name}. Order {order} arrived damaged, and you can reach me at {email}.",
    "Please send the replacement to {en_address} and call {us_phone} on arrival.",
    "{en_name} was charged ${amount} twice on card {card} and wants one refunded.",
    "海外客户{en_name}说 tracking {tracking} 三天没更新，邮箱{email}。",
)
_PLAIN = (
    "快递单号{tracking}显示已签收，但是客户说家里、门卫和驿站都没有找到包裹。",
    "上周已经反馈过一次，当时答复四十八小时内处理，到现在也没有任何消息。",
    "商品外包装完好，拆开后发现屏幕左下角有一道划痕，配件里还少了一根数据线。",
    "经核实，该订单参加了满减活动，退货后优惠券不予退回，实付金额为{amount}元。",
    "客户情绪比较激动，希望今天下班前给出明确方案，否则会继续投诉。",
    "应用升级到{version}以后，打开订单页面就闪退，重装和清理缓存都试过了。",
    "仓库回复这个尺码暂时缺货，预计下周三补货，可以换其他颜色或者直接退款。",
    "请根据以上情况起草一条回访短信，语气礼貌，不要承诺具体的到账时间。",
    "安装师傅约的是周六上午，等到下午两点也没来，能不能重新安排一个时间？",
    "The parcel {tracking} has been stuck at the depot since Monday, and nobody can say why.",
    "I contacted support twice last week and was promised an update that never came.",
    "Since updating to version {version}, the checkout page freezes after I choose a delivery slot.",
    "The warehouse confirmed that the item is out of stock, so we offered a refund of ${amount}.",
    "Please draft a short, polite reply that apologises and explains the next steps.",
    "The box was fine, but the charger inside does not match the model on the invoice.",
    "物流状态是 in transit，客户问能不能 cancel 之后按原价重新下单。",
)


def _digits(rng: random.Random, count: int) -> str:
    return "".join(rng.choices(string.digits, k=count))


def _pick(rng: random.Random, *lists: str) -> str:
    """One choice from each list, joined. A list's choices are separated by bars."""
    return "".join(rng.choice(choices.split("|")) for choices in lists)


def _card(rng: random.Random) -> str:
    number = "622202" + _digits(rng, 9)
    return number + str(luhn.calc_check_digit(number))


def _id_card(rng: random.Random) -> str:
    number = f"330106{rng.randint(1960, 2004)}{rng.randint(1, 12):02}{rng.randint(1, 28):02}{_digits(rng, 3)}"
    return number + str(ric.calc_check_digit(number + "0"))


_VALUES: dict[str, Callable[[random.Random], str]] = {
    "zh_name": lambda rng: _pick(
        rng, "王|李|张|刘|陈|杨|赵|周|吴|郑", "晓|志|建|雅|文|海|", "明|华|婷|军|芳|涛"
    ),
    "en_name": lambda rng: _pick(
        rng, "Emma|Liam|Priya|Carlos|Grace|Omar", " ", "Baker|Nguyen|Patel|Walsh|Kim"
    ),
    "zh_address": lambda rng: (
        _pick(rng, "杭州市西湖区|成都市武侯区|广州市天河区", "文三|人民|建设|滨江", "路")
        + f"{rng.randint(1, 400)}号{rng.randint(1, 20)}幢{rng.randint(101, 1802)}室"
    ),
    "en_address": lambda rng: (
        f"{rng.randint(1, 900)} "
        + _pick(rng, "Maple|Alder|Harbor|Mill", " Street| Road| Avenue", ", Austin, TX 78701|, Leeds LS1 9ZZ")
    ),
    "phone": lambda rng: _pick(rng, "138|139|150|177|186") + _digits(rng, 8),
    "us_phone": lambda rng: f"({_pick(rng, '415|212|312|617')}) 555-01{_digits(rng, 2)}",
    "email": lambda rng: _pick(rng, "li.wei|shopper|anna_k|zhao") + f"{_digits(rng, 3)}@example.com",
    "card": _card,
    "id_card": _id_card,
    "order": lambda rng: f"A-2026{rng.randint(1, 12):02}{rng.randint(1, 28):02}-{rng.randint(1, 999)}",
    "tracking": lambda rng: "SF" + _digits(rng, 13),
    "amount": lambda rng: f"{rng.randint(9, 4999)}.{_digits(rng, 2)}",
    "version": lambda rng: f"{rng.randint(1, 12)}.{rng.randint(0, 9)}.{rng.randint(0, 20)}",
}


def ticket(rng: random.Random, size: int) -> str:
    """Up to `size` bytes of UTF-8, and within one sentence of it. It always holds a value."""
    sentences = [_fill(rng, rng.choice(_WITH_VALUES))]
    size -= len(sentences[0].encode())
    while True:
        sentence = rng.choice(" \n") + _fill(rng, rng.choice(_WITH_VALUES if rng.random() < 0.25 else _PLAIN))
        size -= len(sentence.encode())
        if size < 0:
            return "".join(sentences)
        sentences.append(sentence)


def invent(rng: random.Random, kind: str) -> str:
    return _VALUES[kind](rng)


def _fill(rng: random.Random, template: str) -> str:
    fields = [field for _, field, _, _ in string.Formatter().parse(template) if field]
    return template.format_map({field: invent(rng, field) for field in fields})
