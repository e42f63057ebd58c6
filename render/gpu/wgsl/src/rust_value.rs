//! Evaluates the expression of a Rust constant: a `u32`, a `usize`, an `f32`, or an array of those.

use std::fmt;

use syn::{BinOp, Expr, Lit, Type, UnOp};

type Result<T> = std::result::Result<T, String>;

/// A number. It displays as a WGSL literal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scalar {
    Integer(u64),
    Float(f32),
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}u"),
            Self::Float(value) => write!(f, "{value:?}f"),
        }
    }
}

/// The elements of an array, or else the one value. `resolve` gives those of another constant, by its path.
pub(crate) fn evaluate(
    expression: &Expr,
    resolve: &dyn Fn(&[String]) -> Result<Vec<Scalar>>,
) -> Result<Vec<Scalar>> {
    use Scalar::{Float, Integer};
    let scalar = |inner: &Expr| evaluate(inner, resolve).map(|values| values[0]);
    let unknown = || "its expression is more than arithmetic on numbers".to_owned();

    let value = match expression {
        Expr::Array(array) => return array.elems.iter().map(scalar).collect(),
        Expr::Paren(inner) => scalar(&inner.expr)?,
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(it) => Integer(it.base10_parse().map_err(|_| unknown())?),
            Lit::Float(it) => Float(it.base10_parse().map_err(|_| unknown())?),
            _ => return Err(unknown()),
        },
        Expr::Path(path) => {
            let path: Vec<String> =
                path.path.segments.iter().map(|it| it.ident.to_string()).collect();
            if path != ["u32", "MAX"] {
                return resolve(&path);
            }
            Integer(u32::MAX.into())
        }
        Expr::Unary(unary) => match (&unary.op, scalar(&unary.expr)?) {
            (UnOp::Neg(_), Float(value)) => Float(-value),
            _ => return Err(unknown()),
        },
        Expr::Cast(cast) => {
            let is_to_float = matches!(&*cast.ty, Type::Path(to) if to.path.is_ident("f32"));
            match scalar(&cast.expr)? {
                Integer(value) if is_to_float => Float(value as f32),
                Float(value) if !is_to_float => Integer(value as u64),
                same => same,
            }
        }
        Expr::Binary(binary) => {
            apply(&binary.op, scalar(&binary.left)?, scalar(&binary.right)?).ok_or_else(unknown)?
        }
        _ => return Err(unknown()),
    };
    Ok(vec![value])
}

fn apply(operator: &BinOp, left: Scalar, right: Scalar) -> Option<Scalar> {
    use Scalar::{Float, Integer};
    Some(match (operator, left, right) {
        (BinOp::Add(_), Integer(a), Integer(b)) => Integer(a + b),
        (BinOp::Sub(_), Integer(a), Integer(b)) => Integer(a - b),
        (BinOp::Mul(_), Integer(a), Integer(b)) => Integer(a * b),
        (BinOp::Div(_), Integer(a), Integer(b)) => Integer(a / b),
        (BinOp::Shl(_), Integer(a), Integer(b)) => Integer(a << b),
        (BinOp::Shr(_), Integer(a), Integer(b)) => Integer(a >> b),
        (BinOp::Mul(_), Float(a), Float(b)) => Float(a * b),
        (BinOp::Div(_), Float(a), Float(b)) => Float(a / b),
        _ => return None,
    })
}
