"""The customers and products that every lesson's shop has."""

from shopagent.shop import Rows

ANA, BEN, CHLOE, DEV, EVA = 1, 2, 3, 4, 5
CUSTOMERS = [
    (ANA, "Ana Pop", "ana@example.com"),
    (BEN, "Ben Okafor", "ben@example.com"),
    (CHLOE, "Chloe Martin", "chloe@example.com"),
    (DEV, "Dev Rao", "dev@example.com"),
    (EVA, "Eva Novak", "eva@example.com"),
]

MUG, KETTLE, LAMP, BLANKET, NOTEBOOK = 1, 2, 3, 4, 5
PRODUCTS = [
    (MUG, "Mug", 1200, 40),
    (KETTLE, "Kettle", 4500, 8),
    (LAMP, "Desk lamp", 3900, 5),
    (BLANKET, "Blanket", 5900, 12),
    (NOTEBOOK, "Notebook", 600, 75),
]


def shop_with(*orders: tuple[int, int, str, str, list[int]]) -> Rows:
    """Each order is its id, its customer, its date, its status and its products."""
    return {
        "customers": CUSTOMERS,
        "products": PRODUCTS,
        "orders": [order[:4] for order in orders],
        "order_items": [(order[0], product, 1) for order in orders for product in order[4]],
    }
