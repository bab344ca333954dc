//! Orders with items, on nested keys: a dock for each order, and a shelf for each item.
//!
//! The network loses, repeats and reorders messages, and no agent has a line of code about that.

use std::error::Error;

use agentdsl::Faults;
use agentdsl::prelude::*;

protocol! {
    Fulfilment {
        roles Shop, Router, Picker, Loader
        parameters out order: u32 key, out line: usize key, out product, out lorry
        private town, dock: u32, shelf: u32

        Shop -> Router: route[out order, out town]
        Shop -> Picker: pick[in order, out line, out product]
        Router -> Loader: routed[in order, in town, out dock]
        Picker -> Loader: picked[in order, in line, in product, out shelf]
        Loader -> Shop: loaded[in order, in line, in product, in town, in dock, out lorry]
    }
}

struct Order {
    order: u32,
    town: &'static str,
    products: &'static [&'static str],
}

const ORDERS: [Order; 3] = [
    Order { order: 1, town: "Leeds", products: &["kettle", "mug", "tea"] },
    Order { order: 2, town: "Truro", products: &["tent"] },
    Order { order: 3, town: "Leeds", products: &["mug", "lamp"] },
];

agent! {
    struct Shop { loaded: Vec<(u32, usize, String)> = Vec::new() }
    plays fulfilment::Shop;

    on Order { order, town, products } if enabled fulfilment::Route(route) => {
        self.emit(route.order(order).town(town))?;
        // A form that binds a key stays enabled: each use of it opens another line.
        for pick in query!(f if enabled fulfilment::Pick(f), f.order == order) {
            for (line, product) in products.iter().enumerate() {
                self.emit(pick.clone().line(line).product(*product))?;
            }
        }
    }
    on received fulfilment::Loaded { order, line, product, lorry, .. } => {
        println!("{:>4} ms  order {order}: {product} is on {lorry}", self.now().as_millis());
        self.loaded.push((order, line, lorry));
    }
}

agent! {
    struct Router;
    belief dock(String): u32 = [("Leeds", 1), ("Truro", 2)];
    plays fulfilment::Router;

    on enabled fulfilment::Routed(form) if dock(form.town, dock) => self.emit(form.dock(dock))?,
}

agent! {
    struct Picker;
    plays fulfilment::Picker;

    on enabled fulfilment::Picked(form) => self.emit(form.shelf(self.rng().u32(1..40)))?,
}

agent! {
    struct Loader;
    plays fulfilment::Loader;

    // Enabled once the item and its order's dock are both known, whichever comes first.
    on enabled fulfilment::Loaded(form) => {
        let lorry = format!("the {} lorry", form.town);
        self.emit(form.lorry(lorry))?;
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut sim = Sim::new(1);
    sim.set_faults(Faults::default().loss(0.3).duplication(0.3).delay(millis(5)..millis(100)));
    let shop = sim.spawn("shop", Shop::new())?;
    Space::<fulfilment::Protocol>::new("warehouse")
        .cast(fulfilment::Shop, &shop)
        .cast(fulfilment::Router, &sim.spawn("router", Router::new())?)
        .cast(fulfilment::Picker, &sim.spawn("picker", Picker::new())?)
        .cast(fulfilment::Loader, &sim.spawn("loader", Loader::new())?)
        .open()?;
    for order in ORDERS {
        shop.send(order)?;
    }
    sim.run()?;

    let mut loaded = sim.peek(&shop).loaded.clone();
    loaded.sort();
    let expected = ORDERS.iter().flat_map(|Order { order, town, products }| {
        (0..products.len()).map(move |line| (*order, line, format!("the {town} lorry")))
    });
    assert!(loaded.into_iter().eq(expected), "each item is loaded once, on the right lorry");
    Ok(sim.shutdown()?)
}
