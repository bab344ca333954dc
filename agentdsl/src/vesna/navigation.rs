//! A map as beliefs, and the plans that cross it.

/// What `go_to` and `follow_path` ask for. They share one goal, so that they take turns.
#[derive(Clone, Debug)]
pub enum Journey {
    /// By a shortest route.
    To(String),
    /// Through these places.
    Along(Vec<String>),
}

crate::agent! {
    /// A plan library that finds the way across a [`Map`](crate::vesna::Map). It includes
    /// [`Embodied`](crate::vesna::Embodied), and adds a [`Start`](crate::vesna::Start) and a
    /// body to the agent's constructor.
    ///
    /// | Item | Meaning |
    /// | --- | --- |
    /// | `!go_to(target)` | Walks a shortest route, all the way to the target |
    /// | `!follow_path(places)` | Walks to each place in turn |
    /// | `self.route_to(target)` | The places that `go_to` would walk to |
    /// | `dc`, `ec`, `po`, `eq`, `tpp`, `ntpp`, `tppi`, `ntppi` | The RCC-8 relations, stated or derived |
    /// | `inside(a, b)`, `directly_in(a, b)`, `same_region(a, b)` | Containment |
    /// | `in_region(place)` | The body is at that place, or at something inside it |
    /// | `map_dc`, `map_ec`, `map_po`, `map_eq`, `map_tpp`, `map_ntpp` | The stated facts, which plans may change |
    /// | `blocked(place)` | Routes do not enter it |
    pub module Navigation { journey_start: crate::vesna::Start }

    include crate::vesna::Embodied;

    /// As stated: the two are apart.
    belief map_dc(::std::string::String, ::std::string::String);
    /// As stated: the two touch.
    belief map_ec(::std::string::String, ::std::string::String);
    /// As stated: the two overlap.
    belief map_po(::std::string::String, ::std::string::String);
    /// As stated: the two are one.
    belief map_eq(::std::string::String, ::std::string::String);
    /// As stated: the first is in the second, at its edge.
    belief map_tpp(::std::string::String, ::std::string::String);
    /// As stated: the first is in the second, clear of its edge.
    belief map_ntpp(::std::string::String, ::std::string::String);
    /// Routes do not enter this place.
    belief blocked(::std::string::String);

    // No plan observes a rule, so each is worked out only for the regions that a query asks about.

    /// They are two names for one region.
    rule eq(a: ::std::string::String, b: ::std::string::String) if map_eq(a, b);
    rule eq(a, b) if map_eq(b, a);
    rule eq(a, c) if eq(a, b), eq(b, c), a != c;

    /// The map puts the first in the second.
    rule directly_in(a: ::std::string::String, b: ::std::string::String) if map_tpp(a, b);
    rule directly_in(a, b) if map_ntpp(a, b);

    /// The first is a proper part of the second, at any depth.
    rule inside(a: ::std::string::String, b: ::std::string::String) if directly_in(a, b);
    rule inside(a, c) if eq(a, b), directly_in(b, c);
    rule inside(a, c) if inside(a, b), directly_in(b, c);
    rule inside(a, c) if inside(a, b), eq(b, c);

    /// They are directly in one region.
    rule same_region(a: ::std::string::String, b: ::std::string::String)
        if directly_in(a, whole), directly_in(b, whole), a != b;

    /// The first is in the second, and touches its edge.
    rule tpp(a: ::std::string::String, b: ::std::string::String) if map_tpp(a, b);
    rule tpp(a, c) if eq(a, b), tpp(b, c);
    rule tpp(a, c) if tpp(a, b), eq(b, c);

    /// The first is in the second, and clear of its edge.
    rule ntpp(a: ::std::string::String, b: ::std::string::String) if map_ntpp(a, b);
    rule ntpp(a, c) if eq(a, b), map_ntpp(b, c);
    rule ntpp(a, c) if inside(a, b), map_ntpp(b, c);
    rule ntpp(a, c) if ntpp(a, b), directly_in(b, c);
    rule ntpp(a, c) if ntpp(a, b), eq(b, c);

    /// The inverse of `tpp`.
    rule tppi(a: ::std::string::String, b: ::std::string::String) if tpp(b, a);
    /// The inverse of `ntpp`.
    rule ntppi(a: ::std::string::String, b: ::std::string::String) if ntpp(b, a);

    /// They touch, and do not overlap.
    rule ec(a: ::std::string::String, b: ::std::string::String) if map_ec(a, b);
    rule ec(a, b) if ec(b, a);
    rule ec(a, c) if eq(a, b), ec(b, c);

    /// They overlap, and neither is in the other.
    rule po(a: ::std::string::String, b: ::std::string::String) if map_po(a, b);
    rule po(a, b) if po(b, a);
    rule po(a, c) if eq(a, b), po(b, c);

    /// They do not touch.
    rule dc(a: ::std::string::String, b: ::std::string::String) if map_dc(a, b);
    rule dc(a, b) if dc(b, a);
    rule dc(a, c) if eq(a, b), dc(b, c);
    rule dc(a, c) if directly_in(a, b), dc(b, c);
    rule dc(a, c) if ntpp(a, b), ec(b, c);

    /// The body is at this place, or at something inside it.
    rule in_region(place: ::std::string::String) if at(place);
    rule in_region(whole) if at(place), inside(place, whole);

    /// Walks a shortest route, all the way to the target.
    pub goal go_to(target: ::std::string::String);
    /// Walks to each place in turn, whether or not it adjoins the last.
    pub goal follow_path(path: ::std::vec::Vec<::std::string::String>);
    #[exclusive] goal make_journey(journey: crate::vesna::__private::Journey);

    start => {
        let start = self.journey_start.clone();
        for crate::vesna::Fact { relation, a, b } in start.map().facts() {
            match relation {
                crate::vesna::Relation::Dc => { +map_dc(a, b); }
                crate::vesna::Relation::Ec => { +map_ec(a, b); }
                crate::vesna::Relation::Po => { +map_po(a, b); }
                crate::vesna::Relation::Eq => { +map_eq(a, b); }
                crate::vesna::Relation::Tpp => { +map_tpp(a, b); }
                crate::vesna::Relation::Ntpp => { +map_ntpp(a, b); }
                crate::vesna::Relation::Tppi => { +map_tpp(b, a); }
                crate::vesna::Relation::Ntppi => { +map_ntpp(b, a); }
            }
        }
        +at(start.place().to_owned());
    }

    +!go_to(target) => !make_journey(crate::vesna::__private::Journey::To(target)),
    +!follow_path(path) => !make_journey(crate::vesna::__private::Journey::Along(path)),

    +!make_journey(crate::vesna::__private::Journey::To(target)) => {
        // A cancelled walk may be going on, and the route starts where that ends.
        self.body.settled().await?;
        let mut route = self.route_to(&target)?.into_iter();
        while let ::core::option::Option::Some(place) = route.next() {
            self.body.walk_to(place).await?;
            if route.as_slice().first().is_some_and(|next| holds!(blocked(next))) {
                route = self.route_to(&target)?.into_iter();
            }
        }
    }
    +!make_journey(crate::vesna::__private::Journey::Along(path)) => {
        self.body.settled().await?;
        for place in &path {
            crate::vesna::__private::Atlas::new(&|link, place| self.linked_places(link, place))
                .check(place)?;
        }
        for place in path {
            self.body.walk_to(place).await?;
        }
    }

    /// The places that `go_to` would walk to from here, in order.
    ///
    /// # Errors
    /// If the target is not on the map, or cannot be reached.
    pub fn route_to(
        &self,
        target: &str,
    ) -> ::core::result::Result<::std::vec::Vec<::std::string::String>, crate::vesna::RouteError> {
        let linked = |link, place: &str| self.linked_places(link, place);
        let atlas = crate::vesna::__private::Atlas::new(&linked);
        let origin = self.journey_start.place();
        if let ::core::option::Option::Some(here) = query!(place if at(place)).next() {
            return atlas.route(origin, &here, target);
        }
        // The body is somewhere along a walk, from where it can go on, or else back.
        let last = query!(place if left(place)).next().unwrap_or_else(|| origin.into());
        let mut route = atlas.route(origin, &last, target)?;
        if !route.first().is_some_and(|first| holds!(heading(first))) {
            route.insert(0, last);
        }
        ::core::result::Result::Ok(route)
    }

    fn linked_places(
        &self,
        link: crate::vesna::__private::Link,
        place: &str,
    ) -> ::std::vec::Vec<::std::string::String> {
        use crate::vesna::__private::Link;
        match link {
            Link::Passage => query!(linked if map_po(place, linked))
                .chain(query!(linked if map_po(linked, place)))
                .chain(query!(linked if map_ec(place, linked)))
                .chain(query!(linked if map_ec(linked, place)))
                .collect(),
            Link::Alias => query!(linked if map_eq(place, linked))
                .chain(query!(linked if map_eq(linked, place)))
                .collect(),
            Link::Apart => query!(linked if map_dc(place, linked))
                .chain(query!(linked if map_dc(linked, place)))
                .collect(),
            Link::Container => query!(linked if directly_in(place, linked)).collect(),
            Link::Part => query!(linked if directly_in(linked, place)).collect(),
            Link::Barrier => holds!(blocked(place)).then(|| place.into()).into_iter().collect(),
        }
    }
}
