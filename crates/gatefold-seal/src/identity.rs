//! Devices' RSA keys, and their PEM files.

use std::fs::{DirBuilder, File};
use std::io::Read;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{
    KeySize, OAEP_SHA256_MGF1SHA256, OaepPrivateDecryptingKey, OaepPublicEncryptingKey,
    PrivateDecryptingKey, PublicEncryptingKey,
};
use gatefold_format::{LABEL, RsaNumbers};
use gatefold_store::{PUBLIC_MODE, SECRET_MODE, SyncedFile};
use pem::{EncodeConfig, LineEnding, Pem};
use zeroize::Zeroizing;

use crate::{Error, Fingerprint, sha256};

const PRIVATE: &str = "PRIVATE KEY";
const PUBLIC: &str = "PUBLIC KEY";
const SIZES: &str = "an identity is an RSA key of 2048 or 3072 bits";
/// This is far more than any key takes, even with a text dump in the same file.
const MAX_PEM_BYTES: u64 = 1 << 16;

/// A device's public key.
#[derive(Clone)]
pub struct Recipient {
    key: PublicEncryptingKey,
    der: Vec<u8>,
}

impl Recipient {
    /// Reads a PEM file.
    pub fn read(path: &Path) -> Result<Recipient, Error> {
        let key = PublicEncryptingKey::from_der(&read_pem(path, PUBLIC)?).ok();
        let key = key.filter(|key| matches!(key.key_size_bits(), 2048 | 3072));
        Recipient::new(key.ok_or_else(|| Error::Unusable(path.to_owned(), SIZES.to_owned()))?)
    }

    /// Reads the public key from a PEM file that holds either a public or a private key.
    pub fn read_public_or_private(path: &Path) -> Result<Recipient, Error> {
        match read_pem(path, PRIVATE) {
            Ok(_) => Ok(Identity::read(path)?.recipient),
            Err(_) => Recipient::read(path),
        }
    }

    fn new(key: PublicEncryptingKey) -> Result<Recipient, Error> {
        let der = key.as_der()?.as_ref().to_vec();
        Ok(Recipient { key, der })
    }

    /// Its fingerprint.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint(sha256(&self.der))
    }

    /// Encodes the key as the text of a PEM file.
    pub fn pem(&self) -> String {
        write_pem(PUBLIC, &self.der).to_string()
    }

    /// Encrypts with RSA-OAEP, using the format's hash and label.
    pub fn encrypt(&self, payload: &[u8]) -> Result<Vec<u8>, Error> {
        let key = OaepPublicEncryptingKey::new(self.key.clone())?;
        let mut wrapped = vec![0; key.ciphertext_size()];
        key.encrypt(&OAEP_SHA256_MGF1SHA256, payload, &mut wrapped, Some(LABEL))?;
        Ok(wrapped)
    }
}

/// A device's private key.
pub struct Identity {
    key: OaepPrivateDecryptingKey,
    recipient: Recipient,
    der: Zeroizing<Vec<u8>>,
}

/// Reads a private key's numbers, if the hardware can hold the key.
fn parse_numbers(der: &[u8]) -> Option<RsaNumbers<'_>> {
    let wrapper = pkcs8::PrivateKeyInfoRef::try_from(der).ok()?;
    let key = pkcs1::RsaPrivateKeyRef::try_from(wrapper.private_key).ok()?;
    let [n, p, q, dp, dq, q_inverse] =
        [key.modulus, key.prime1, key.prime2, key.exponent1, key.exponent2, key.coefficient]
            .map(|number| number.as_bytes());
    let has_bits = |number: &[u8], bits| number.len() * 8 == bits && number[0] >= 0x80;
    let fits = |&bits: &usize| has_bits(n, bits) && [p, q].iter().all(|x| has_bits(x, bits / 2));
    let bits = [2048, 3072].into_iter().find(fits)? as u32;
    Some(RsaNumbers { bits, n, p, q, dp, dq, q_inverse })
}

impl Identity {
    /// Generates a key of 2048 bits if `bits` is 2048, and of 3072 bits otherwise.
    pub fn generate(bits: u32) -> Result<Identity, Error> {
        let size = if bits == 2048 { KeySize::Rsa2048 } else { KeySize::Rsa3072 };
        let der = PrivateDecryptingKey::generate(size)?.as_der()?;
        Identity::from_der(Zeroizing::new(der.as_ref().to_vec())).ok_or(Error::Library)
    }

    /// Reads a PEM file.
    pub fn read(path: &Path) -> Result<Identity, Error> {
        let unfit = format!("{SIZES}, with two primes of equal size");
        Identity::from_der(read_pem(path, PRIVATE)?).ok_or(Error::Unusable(path.to_owned(), unfit))
    }

    /// Reverses [`Identity::der`].
    pub fn from_der(der: Zeroizing<Vec<u8>>) -> Option<Identity> {
        parse_numbers(&der)?;
        let key = PrivateDecryptingKey::from_pkcs8(&der).ok()?;
        let recipient = Recipient::new(key.public_key()).ok()?;
        Some(Identity { key: OaepPrivateDecryptingKey::new(key).ok()?, recipient, der })
    }

    /// Writes `identity.key` and `identity.pub` into a folder that has neither.
    pub fn save(&self, folder: &Path) -> Result<(), Error> {
        let [private, public] = ["identity.key", "identity.pub"].map(|name| folder.join(name));
        Error::if_exists(&private).and_then(|()| Error::if_exists(&public))?;
        DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(Error::at(folder))?;
        let (secret_pem, public_pem) = (write_pem(PRIVATE, &self.der), self.recipient.pem());
        let private_file = SyncedFile::new(&private, SECRET_MODE, secret_pem.as_bytes())
            .map_err(Error::at(&private))?;
        let public_file = SyncedFile::new(&public, PUBLIC_MODE, public_pem.as_bytes())
            .map_err(Error::at(&public))?;
        let created = private_file.create_with(|| public_file.create());
        created.map_err(Error::creating(&private))?.map_err(Error::creating(&public))
    }

    /// The private key in PKCS #8 encoding.
    pub fn der(&self) -> &[u8] {
        &self.der
    }

    /// Its public half.
    pub fn recipient(&self) -> &Recipient {
        &self.recipient
    }

    /// The key's numbers, with which a device's key store is filled.
    pub fn numbers(&self) -> RsaNumbers<'_> {
        parse_numbers(&self.der).expect("it was parsed before")
    }

    /// Reverses [`Recipient::encrypt`], or returns `None` if the bytes were not encrypted to this
    /// identity.
    pub fn decrypt(&self, wrapped: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
        let mut payload = Zeroizing::new(vec![0; self.key.min_output_size()]);
        let opened = self.key.decrypt(&OAEP_SHA256_MGF1SHA256, wrapped, &mut payload, Some(LABEL));
        let length = opened.ok()?.len();
        payload.truncate(length);
        Some(payload)
    }
}

fn read_pem(path: &Path, label: &str) -> Result<Zeroizing<Vec<u8>>, Error> {
    // Reserving it all at once avoids reallocation, which would leave an unwiped copy behind.
    let mut text = Zeroizing::new(Vec::with_capacity(MAX_PEM_BYTES as usize));
    let read = File::open(path).and_then(|file| file.take(MAX_PEM_BYTES).read_to_end(&mut text));
    read.map_err(Error::at(path))?;
    let unusable = |why: &str| Error::Unusable(path.to_owned(), why.to_owned());
    let wanted = format!("this is not a PEM file of plain ASCII with `-----BEGIN {label}-----`");
    let block = pem::parse(&*text).map_err(|_| unusable(&wanted))?;
    let found = block.tag().to_owned();
    let der = Zeroizing::new(block.into_contents());
    Err(unusable(match &found[..] {
        _ if found == label => return Ok(der),
        PRIVATE => "this is a private key; give its public half, such as identity.pub",
        PUBLIC => "this is a public key; give its private half, such as identity.key",
        "RSA PRIVATE KEY" | "ENCRYPTED PRIVATE KEY" if label == PRIVATE => {
            "this key is not plain PKCS #8; convert it with `openssl pkey -in OLD -out NEW`"
        }
        "RSA PUBLIC KEY" if label == PUBLIC => {
            "this key is PKCS #1; convert it with `openssl pkey -pubin -in OLD -out NEW`"
        }
        _ => &wanted,
    }))
}

fn write_pem(label: &str, der: &[u8]) -> Zeroizing<String> {
    let block = Pem::new(label, der);
    let text = pem::encode_config(&block, EncodeConfig::new().set_line_ending(LineEnding::LF));
    drop(Zeroizing::new(block.into_contents()));
    Zeroizing::new(text)
}
