//! Error details: the fields that are wrong, or the right that is lacking.

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, FieldViolation, StatusExt};
use tranche_core::fields::Violation;

/// Errors travel in HTTP/2 trailers, which many clients cap at 8 KiB.
const MAX_VIOLATIONS: usize = 5;
const MAX_TEXT_BYTES: usize = 300;

/// `INVALID_ARGUMENT`, with a `google.rpc.BadRequest` that names each field.
pub fn invalid(violations: &[Violation]) -> Status {
    let clip = |text: &str| text[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_owned();
    let shown = &violations[..violations.len().min(MAX_VIOLATIONS)];
    let detail = |violation: &Violation| {
        let description = Violation { field: String::new(), ..violation.clone() }.to_string();
        FieldViolation::new(clip(&violation.field), clip(&description))
    };
    let first = shown.first().map(|violation| clip(&violation.to_string())).unwrap_or_default();
    let message = match violations.len() {
        0 | 1 => first,
        count => format!("{first} (and {} more)", count - 1),
    };
    let details = ErrorDetails::with_bad_request(shown.iter().map(detail).collect::<Vec<_>>());
    Status::with_error_details(Code::InvalidArgument, message, details)
}

/// The same for one field, in a shape that suits `map_err`.
pub fn invalid_field(violation: Violation) -> Status {
    invalid(&[violation])
}

/// `PERMISSION_DENIED`, with a `google.rpc.ErrorInfo` that names the right.
pub fn denied(message: String, verb: &str, resource: &str) -> Status {
    let right = [("verb".to_owned(), verb.to_owned()), ("resource".to_owned(), resource.to_owned())];
    let details = ErrorDetails::with_error_info("RIGHT_MISSING", "tranche.dev", right);
    Status::with_error_details(Code::PermissionDenied, message, details)
}

/// The verb and the resource that [`denied`] was given.
pub fn missing_right(status: &Status) -> Option<(String, String)> {
    let mut right = status.get_details_error_info()?.metadata;
    right.remove("verb").zip(right.remove("resource"))
}
