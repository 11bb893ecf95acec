import eba

MANDATE = eba.Mandate(
    effects=["refund"],  # The tools that change something.
    rules=[
        eba.rules.confirmation_first("refund"),
        eba.rules.look_up_first("refund", using="get_order"),
        eba.Rule(
            "at most 100 EUR",
            tools=["refund"],
            allows=lambda call, before: call.arguments["amount"] <= 100,
        ),
    ],
)
