//! A list of texts in one allocation, for headers of thousands of names.

use std::ops::Index;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Texts {
    joined: String,
    bounds: Vec<(usize, usize)>,
}

impl Texts {
    #[inline]
    pub fn len(&self) -> usize {
        self.bounds.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.bounds.is_empty()
    }

    #[inline]
    pub fn get(&self, position: usize) -> Option<&str> {
        self.bounds.get(position).map(|&(start, end)| &self.joined[start..end])
    }

    /// A text that the list lacks is empty.
    #[inline]
    pub fn or_empty(&self, position: usize) -> &str {
        self.get(position).unwrap_or_default()
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator + Clone {
        self.bounds.iter().map(|&(start, end)| &self.joined[start..end])
    }

    pub fn positions_of(&self, text: &str) -> impl Iterator<Item = usize> {
        let is_same =
            move |&(start, end): &(usize, usize)| end - start == text.len() && self.joined[start..end] == *text;
        self.bounds.iter().enumerate().filter(move |(_, bounds)| is_same(bounds)).map(|(position, _)| position)
    }

    #[inline]
    pub fn push(&mut self, text: &str) {
        self.bounds.push((self.joined.len(), self.joined.len() + text.len()));
        self.joined.push_str(text);
    }

    pub fn held_bytes(&self) -> usize {
        self.joined.len() + size_of_val(&self.bounds[..])
    }
}

impl Index<usize> for Texts {
    type Output = str;

    #[inline]
    fn index(&self, position: usize) -> &str {
        let (start, end) = self.bounds[position];
        &self.joined[start..end]
    }
}

impl<T: AsRef<str>> FromIterator<T> for Texts {
    fn from_iter<I: IntoIterator<Item = T>>(texts: I) -> Self {
        let texts = texts.into_iter();
        let count = texts.size_hint().0;
        let mut list = Self { joined: String::with_capacity(16 * count), bounds: Vec::with_capacity(count) };
        texts.for_each(|text| list.push(text.as_ref()));
        list
    }
}
