//! Pages that are asked for in several forms.

mod causes;
mod groups;
mod judge;
mod page;
mod preferred;

pub use causes::{Cause, causes};
pub use groups::{Group, Groups, conventions};
pub use judge::{judge, rank};
pub use page::{Form, Preferred, Variant, Verdict, preferred_forms};
