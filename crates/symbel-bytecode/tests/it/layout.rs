//! How types flatten.

use symbel_bytecode::{
    Enum, Field, Kind, LayoutError, Layouts, MAX_VALUE_LEAVES, Record, Type, TypeId,
};

pub fn record(fields: &[TypeId]) -> Record {
    Record {
        name: "Thing".into(),
        fields: fields.iter().map(|&ty| Field { name: "part".into(), ty }).collect(),
    }
}

const FIRST: TypeId = TypeId(Type::PRIMITIVES.len() as u32);

fn lay_out(declared: Vec<Type>) -> Result<Layouts, (TypeId, LayoutError)> {
    let mut layouts = Layouts::default();
    layouts.extend(&[Type::PRIMITIVES.to_vec(), declared].concat()).map(|()| layouts)
}

#[test]
fn variants_share_leaves_of_one_kind() {
    let variants = vec![
        record(&[]),
        record(&[TypeId::FLOAT, TypeId::STRING]),
        record(&[TypeId::STRING, TypeId::VEC3, TypeId::STRING, TypeId::INT]),
    ];
    let layouts =
        lay_out(vec![Type::Enum(Enum { name: "Shape".into(), variants, boxed: false })]).unwrap();
    let (layout, string) = (layouts.value(FIRST), Kind::STRING.or_null());
    assert_eq!(layout.leaves, [Kind::Int, Kind::Float, string, Kind::Vec3, string, Kind::Int]);
    assert_eq!(layout.offsets, [0, 1, 2, 3, 5, 6]);
    assert_eq!(layout.fields, [vec![], vec![1, 2], vec![2, 3, 4, 5]]);
}

#[test]
fn only_optional_values_need_a_tag() {
    let declared = vec![
        Type::Struct(record(&[TypeId::STRING])),
        Type::Optional(FIRST),
        Type::Optional(TypeId::STRING),
    ];
    let layouts = lay_out(declared).unwrap();
    assert_eq!(layouts.value(TypeId(FIRST.0 + 1)).leaves, [Kind::Int, Kind::STRING.or_null()]);
    assert_eq!(layouts.value(TypeId(FIRST.0 + 2)).leaves, [Kind::STRING.or_null()]);
}

#[test]
fn endless_and_exponential_structs_are_refused() {
    assert_eq!(
        lay_out(vec![Type::Struct(record(&[FIRST]))]).unwrap_err(),
        (FIRST, LayoutError::Unordered)
    );
    let doubling = (0..60).map(|n| Type::Struct(record(&[TypeId(FIRST.0 + n - 1); 2]))).collect();
    assert_eq!(lay_out(doubling).unwrap_err().1, LayoutError::TooLarge(MAX_VALUE_LEAVES));
}
