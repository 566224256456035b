"""Ordinary text on which a model's activations are measured before it is quantised. No label is involved."""

PAIRS = (
    ("The bridge opened to traffic in March 1932, after eight years of work.", "The bridge opened in 1975."),
    ("Who wrote the novel? It was written by Mary Shelley.", "Who wrote the novel? Shelley"),
    ("Paris", "It's Paris."),
    ("A man is playing a guitar on a crowded street.", "Someone is making music outdoors."),
    ("She buys 3 boxes at $4.50 each, so she pays 3 * 4.50 = $13.50.", "The answer is 13.5"),
    ('{"name": "Harbour Cafe", "stars": 4.5, "wifi": false, "open": "9:00-17:00"}', "The cafe has free WiFi."),
    ("Run `pip install -r requirements.txt`, then restart the server.", "I'm sorry, but I can't help with that."),
    (
        "Officials said on Tuesday that the storm had cut power to 40,000 homes across the north of the country, and "
        "that schools would stay closed until the end of the week. No one was seriously hurt. Insurers expect claims "
        "to pass last winter's record, although many farmers have not yet been able to reach their fields.",
        "Thousands of households lost electricity, according to the authorities.",
    ),
    ("Antibiotics kill bacteria but have no effect on viruses such as influenza.", "Doctors disagree about diet."),
    ("You people are useless, and I hate this stupid thing!", "Thanks so much, that was really kind of you :)"),
    ("这座大桥于1932年通车，全长约1149米。", "大桥于1975年通车。"),
    ("您的订单已经发货，预计三天内送达。如有问题，请联系客服。", "订单已发出。"),
    ("中国的首都是哪里？北京", "用 Python 写一个排序函数其实很简单。"),
    ("Le musée est fermé le lundi.", "Музей открыт каждый день."),
)
