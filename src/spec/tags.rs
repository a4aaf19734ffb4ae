use std::collections::BTreeMap;

section! {
    /// How tags are named and described. The keys apply in this order.
    pub struct Tags {
        /// A regex that is searched in the name.
        #[serde(rename = "match")]
        pub pattern: Option<String>,
        /// What the whole name becomes where the regex matches, with `$1` or `${name}` for its groups.
        pub rename: Option<String>,
        /// What the unit becomes where the regex matches.
        pub unit: Option<String>,
        /// Old names to new ones.
        pub map: BTreeMap<String, String>,
        /// What happens to a tag that a stated map does not list.
        pub unmapped: Unmapped,
        /// A template for the final name. The default is `{@name}`.
        pub name: Option<String>,
        /// Instead of `name`: templates whose results are joined with periods, empty ones left out.
        pub name_parts: Vec<String>,
        /// Whether the regex is searched in the final name instead.
        pub match_last: bool,
        /// Keys to templates. Labels tell tags of one name apart.
        pub labels: BTreeMap<String, String>,
        /// Keys to templates. Properties describe a tag.
        pub properties: BTreeMap<String, String>,
        /// The property that holds the unit. The default is `unit`.
        pub unit_property: Option<String>,
    }
}

words! {
    /// What happens to a tag that `tags.map` does not list.
    #[derive(Default)]
    pub enum Unmapped {
        /// It gives no samples.
        #[default]
        Drop,
        /// It keeps its name.
        Keep,
    }
}
